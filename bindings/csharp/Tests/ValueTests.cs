using static Ordain.Tests.Assert;

namespace Ordain.Tests;

internal static class ValueTests
{
    public static void ValuesCompareByContents()
    {
        static Value Make(double zero) => Value.Map(("a", Value.List(zero, "x", true, new Entity(7))));
        Equal(Make(0.0), Make(-0.0));
        Equal(Make(0.0).GetHashCode(), Make(-0.0).GetHashCode());
        True(Make(0) != Make(1) && (Value)1 != true && (Value)"" != Value.None);
        Equal(Make(0.5).ToString(), "{a: [0.5, x, true, #7]}");
        True(Make(0)["b"].IsNone && ((Value)Entity.None).IsNone && ((Value)(string?)null).IsNone);
    }

    public static void AValueOfAnotherKindThrows()
    {
        Throws<InvalidCastException>(() => ((Value)"1").AsNumber());
        Throws<InvalidCastException>(() => ((Value)1).AsEntity());
        Throws<InvalidCastException>(() => ((Value)1.5).AsInt());
        Throws<InvalidCastException>(() => ((Value)3e9).AsInt());
        Equal(((Value)int.MinValue).AsInt(), int.MinValue);
    }

    public static void AListKeepsItsOwnItems()
    {
        Value[] items = [1, 2];
        Value list = Value.List(items);
        items[0] = 3;
        Same(list.AsList(), 1, 2);
    }

    public static void TextCrossesWhole()
    {
        using var world = new World(Rules.Compile("global motto: text"));
        foreach (string text in new[] { "日本 🎲", "", "a\0b" })
        {
            world.SetGlobal("motto", text);
            Equal(world.GetGlobal("motto"), text);
        }
    }

    public static void WhatCannotCrossWholeThrows()
    {
        using var world = new World(Rules.Compile("global motto: text = \"kept\""));
        Throws<ArgumentException>(() => world.SetGlobal("motto", "half a pair: \ud83c"));
        Throws<ArgumentException>(() => world.Apply("motto = \"cut\"\0 and the rest"));
        Value deep = Enumerable.Range(0, 100_000).Aggregate(Value.None, (inner, _) => Value.List(inner));
        Throws<ArgumentException>(() => world.SetGlobal("motto", deep));
        Equal(world.GetGlobal("motto"), "kept");
    }

    // Boehm's collector hands out the memory of dead strings without clearing it.
    public static void TextPassesAfterOtherTextIsCollected()
    {
        using var world = Game.Start();
        for (int round = 0; round < 5; round++)
        {
            Equal(Enumerable.Range(0, 100_000).Sum(_ => new string('o', 1).Length), 100_000);
            Game.CollectGarbage();
            Equal(world.Count("Pop"), 2);
        }
    }
}
