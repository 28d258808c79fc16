using System.Collections;
using System.Globalization;

namespace Ordain.Tests;

/// <summary>Plays the commands that <c>bindings/transcript/README.md</c> describes.</summary>
internal sealed class Player : IDisposable
{
    private readonly Dictionary<string, Checkpoint> checkpoints = [];
    private Rules rules = Rules.Compile("");
    private World world;
    private World other;
    private ChangeFeed feed;
    private byte[] save = [];
    private Entity spawned;
    private string[] words = [];

    public Player() => (world, other, feed) = (new World(rules), new World(rules), new ChangeFeed(rules));

    private Entity Subject => Parse(words[0]).AsEntity();

    private Field Cell => rules.GetField(rules.GetKindName(Subject)!, words[1]);

    private Field Column => rules.GetField(words[0], words[1]);

    private Query Query => rules.CompileQueryByExample(words[0], Named);

    private Formula Formula => Formula.Compile(words[0], [.. Named.Select(input => input.Name)]);

    private (string Name, Value Value)[] Named => [.. words.Skip(1).Select(word => word.Split('=')).Select(pair => (pair[0], Parse(pair[1])))];

    private Value[] Inputs => [.. Named.Select(input => input.Value)];

    public string Play(string line)
    {
        string[] all = line.Split(" | ");
        words = [.. all.Skip(1)];
        try
        {
            if (Change(all[0]) is not Action change) return Show(Ask(all[0]));
            change();
            return "ok";
        }
        catch (OrdainException error)
        {
            return $"error {error.Code}: {error.Diagnostics.First(it => it.Severity == "error").Message}";
        }
    }

    public void Dispose()
    {
        world.Dispose();
        other.Dispose();
        feed.Dispose();
    }

    private Action? Change(string command) => command switch
    {
        "load" => () => rules = words.Skip(1)
            .Aggregate(new RulesBuilder().AddFolder(words[0]), (builder, mod) => builder.AddMod(mod))
            .AddFunction("twice", call => 2 * call[0].AsNumber()).Build(),
        "compile" => () => rules = Rules.Compile(words[0]),
        "new" => () => world = new World(rules, Whole(0)),
        "empty" => () => world = World.CreateEmpty(rules, Whole(0)),
        "restore" => () => world = World.Load(rules, save),
        "reload" => () => world.Reload(rules, Parse(words[0]).AsBool()),
        "clone" => () => other = world.Clone(),
        "swap" => () => (world, other) = (other, world),
        "set_seed" => () => world.Seed = Whole(0),
        "tick" => world.Tick,
        "accept_interrupted_tick" => world.AcceptInterruptedTick,
        "spawn_many" => () => world.SpawnMany(words[0], (int)Whole(1)),
        "set" => () => world.Set(Subject, Cell, Parse(words[2])),
        "set_global" => () => world.SetGlobal(words[0], Parse(words[1])),
        "fill" => () => world.Fill(Column, From(2)),
        "call" => () => world.Call(words[0], From(1)),
        "apply" => () => world.ApplyWith(words[0], Named),
        "claim" => () => world.Claim(Subject, Parse(words[1]).AsBool()),
        "choose" => () => world.Choose(words[0], Whole(1), words[2]),
        "set_language" => () => world.SetLanguage(words[0]),
        "trace" => () => world.Trace(Subject, Cell),
        "trace_global" => () => world.TraceGlobal(words[0]),
        "stop_tracing" => world.StopTracing,
        "feed" => () => feed = new ChangeFeed(rules),
        "feed_of" => () => feed = new ChangeFeed(rules, words),
        "checkpoint" => () => checkpoints[words[0]] = world.CreateCheckpoint(),
        "roll_back" => () => world.RollBack(checkpoints[words[0]]),
        "release" => () => checkpoints[words[0]].Dispose(),
        _ => null,
    };

    private object? Ask(string command) => command switch
    {
        "check" => Check(),
        "manifest" => new object?[] { rules.GetManifest().Name, rules.GetManifest().Version, rules.GetManifest().Ticks },
        "packages" => rules.GetPackages(),
        "overrides" => rules.GetOverrides(),
        "missing_functions" => rules.GetMissingFunctions(),
        "languages" => rules.GetLanguages(),
        "actions" => rules.GetActions(),
        "schema" => rules.GetSchema(),
        "digest" => rules.GetDigest(),
        "package_digests" => rules.GetPackageDigests(),
        "run_tests" => rules.RunTests(),
        "formula" => Formula.Evaluate(Value.Map(Named), new Dice(0)),
        "explain_formula" => Formula.Explain(Value.Map(Named), new Dice(0)),
        "warnings" => world.GetWarnings(),
        "seed" => world.Seed,
        "ticks" => world.Ticks,
        "is_mid_tick" => world.IsMidTick,
        "is_interrupted" => world.IsInterrupted,
        "hash" => world.ComputeHash(),
        "column_hashes" => world.ComputeColumnHashes(),
        "diff" => other.Diff(world),
        "count" => world.Count(words[0]),
        "entities" => world.GetEntities(words[0]),
        "entity" => world.FindById(words[0], Whole(1)),
        "find" => world.Find(words[0], Value.List(From(1))),
        "contains" => world.Contains(Subject),
        "key" => world.GetKey(Subject),
        "get" => world.Get(Subject, Cell),
        "global" => world.GetGlobal(words[0]),
        "ids" => Copy<uint>(ids => world.ReadColumns(columns => columns.Ids(words[0]).CopyTo(ids))),
        "column" => Copy<double>(numbers => world.CopyNumbers(Column, numbers)),
        "links" => Copy<uint>(ids => world.CopyLinks(Column, ids)),
        "to_csv" => world.ToCsv(words[0]),
        "eval" => world.Evaluate(Query, Inputs),
        "eval_typed" => world.Evaluate(rules.CompileQuery(words[0], (words[1], words[2])), From(3)),
        "roll" => world.Roll(Query, Inputs),
        "explain" => world.Explain(Query, Inputs),
        "tooltip" => world.GetTooltip(Query, Inputs),
        "faults" => world.GetFaults(),
        "offers" => world.GetOffers(Subject),
        "offer" => world.GetOffer(Subject, words[1], From(2)),
        "can" => world.Can(Subject, words[1], From(2)),
        "take" => world.Take(Subject, words[1], From(2)),
        "preview_action" => world.PreviewAction(Subject, words[1], From(2)),
        "preview" => world.Preview(clone => clone.Apply(words[0])),
        "choices" => world.GetChoices(),
        "translate" => world.Translate(words[0]),
        "save" => (save = world.Save()).Length,
        "tick_phase" => world.TickPhase(),
        "tick_by_phases" => TickByPhases(),
        "spawn" => spawned = world.Spawn(words[0], Named),
        "destroy" => world.Destroy(Subject),
        "take_messages" => world.TakeMessages(),
        "take_faults" => world.TakeFaults(),
        "take_writes" => world.TakeWrites(),
        "changes" => world.ReadChanges(feed),
        _ => throw new InvalidDataException($"The package has no call for `{command}`."),
    };

    private IReadOnlyList<Diagnostic> Check()
    {
        try
        {
            return Rules.Compile(words[0]).GetWarnings();
        }
        catch (OrdainException error)
        {
            return error.Diagnostics;
        }
    }

    private T[] Copy<T>(Action<T[]> fill)
    {
        var column = new T[world.Count(words[0])];
        fill(column);
        return column;
    }

    private List<string> TickByPhases()
    {
        var seen = new List<string>();
        world.TickByPhases((phase, now) => seen.Add($"{phase.Title} {now.ComputeHash()}"));
        return seen;
    }

    private uint Whole(int at) => (uint)Parse(words[at]).AsInt();

    private Value[] From(int first) => [.. words.Skip(first).Select(Parse)];

    private Value Parse(string word) => word switch
    {
        "$" => spawned,
        "none" => Value.None,
        "true" or "false" => word == "true",
        ['[', .. var items, ']'] => Value.List([.. items.Split(',', StringSplitOptions.RemoveEmptyEntries).Select(Parse)]),
        [>= '0' and <= '9', ..] => double.Parse(word, CultureInfo.InvariantCulture),
        _ when word.Split('#') is [var kind, var id] => world.FindById(kind, (uint)Parse(id).AsInt()),
        _ => word,
    };

    private string Show(object? result) => result switch
    {
        null or Value { IsNone: true } or Entity { IsNone: true } => "none",
        bool truth => truth ? "true" : "false",
        string text => $"\"{text.Replace("\\", "\\\\").Replace("\"", "\\\"").Replace("\n", "\\n")}\"",
        IConvertible number => number.ToDouble(null).ToString("F6", CultureInfo.InvariantCulture).TrimEnd('0').TrimEnd('.'),
        Entity entity => $"{rules.GetKindName(entity)}#{entity.Id}",
        Record record => Show(record.Data),
        Value { Kind: ValueKind.Map } map => Show(map.AsMap()),
        Value { Kind: ValueKind.List } list => Show(list.AsList()),
        Value { Kind: ValueKind.Number } number => Show(number.AsNumber()),
        Value { Kind: ValueKind.Bool } truth => Show(truth.AsBool()),
        Value { Kind: ValueKind.Text } text => Show(text.AsText()),
        Value entity => Show(entity.AsEntity()),
        IEnumerable<(string Name, string Text)> texts => Show(texts.Select(part => (part.Name, (Value)part.Text))),
        IEnumerable<(string Name, Value Value)> parts => "{" + string.Join(", ", parts
            .Where(part => !part.Value.IsNone)
            .OrderBy(part => part.Name, StringComparer.Ordinal)
            .Select(part => $"{part.Name}: {Show(part.Value)}")) + "}",
        _ => $"[{string.Join(", ", ((IEnumerable)result).Cast<object?>().Select(Show))}]",
    };
}
