// A host for examples/frontier. A player's capital is run by an advisor that tries its moves, while a
// second peer follows in lockstep and shows the game. From the root of the checkout:
//
//     cargo build --release --manifest-path bindings/c/Cargo.toml
//     dotnet run --project bindings/csharp/Frontier
using Frontier;
using Ordain;

string folder = args.FirstOrDefault() ?? "examples/frontier";
try
{
    Play(folder);
    return 0;
}
catch (OrdainException error)
{
    Console.Error.WriteLine(error.Message);
    return 1;
}

static void Play(string folder)
{
    // The game's own AI plays the opening, and then the player takes over the first civilisation.
    using var rules = Rules.Load(folder);
    using var host = new Peer(new World(rules, seed: 7));
    while (host.World.Ticks < 20) host.Play([]);
    Entity civ = host.World.GetEntities("Civ")[0];
    host.World.Set(civ, rules.GetField("Civ", "human"), true);
    Entity capital = host.World.Get(civ, rules.GetField("Civ", "capital")).AsEntity();

    Console.WriteLine($"{host.World.GetKey(capital)} is offered:");
    foreach (Offer offer in host.World.GetOffers(capital))
    {
        Console.WriteLine(offer.IsOpen ? $"  {offer.Title}" : $"  {offer.Title} ({string.Join("; ", offer.Reasons)})");
    }

    using var cheating = new RulesBuilder().AddFolder(folder).AddSource("cheat.ord", "rule windfall { Civ { treasury += 99 } }").Build();
    using var cheat = Peer.TryJoin(cheating, host.Invite());
    Console.WriteLine(cheat is null ? "A peer with other rules is refused." : "A cheat has joined!");

    using var honest = Rules.Load(folder);
    using var guest = Peer.TryJoin(honest, host.Invite()) ?? throw new InvalidDataException("The game's files have changed.");
    Console.WriteLine($"A peer joins, with the digest {honest.GetDigest()}.");

    using var advisor = new Advisor(host.World);
    using var view = new View(guest.World);
    while (host.World.Ticks < 40)
    {
        Offer? advice = advisor.Advise(capital);
        if (advice is not null) Console.WriteLine($"Turn {host.World.Ticks}: {advice.Title}");
        guest.Follow(host.Play(advice is null ? [] : [new Order(capital, advice.Action, [.. advice.Args])]));
        view.Update();
    }

    Console.WriteLine($"After {guest.World.Ticks} turns both peers have the hash {guest.World.ComputeHash()}, and the guest sees:");
    foreach (CityMarker city in view.Cities.Values) Console.WriteLine($"  {city.Name}, of size {city.Size}, makes {city.Production}");
}
