using Ordain;

namespace Frontier;

// These three records are all that a real game would send over the network.
public sealed record Invitation(string Digest, byte[] Save);

public sealed record Order(Entity Entity, string Action, Value[] Args);

public sealed record Turn(Order[] Orders, string Hash);

/// <summary>One machine of a game in lockstep. Every peer runs the whole world, and only orders travel.</summary>
public sealed class Peer(World world) : IDisposable
{
    public World World => world;

    /// <summary>Returns null if the rules differ from the host's, as the two worlds would drift apart.</summary>
    public static Peer? TryJoin(Rules rules, Invitation invitation) =>
        rules.GetDigest() == invitation.Digest ? new Peer(World.Load(rules, invitation.Save)) : null;

    public Invitation Invite() => new(world.Rules.GetDigest(), world.Save());

    public Turn Play(Order[] orders)
    {
        // The rules check each order, so one that is not allowed is refused by every peer alike.
        foreach (Order order in orders) world.Take(order.Entity, order.Action, order.Args);
        world.Tick();
        // A real game would show these. They pile up unless they are taken.
        world.TakeMessages();
        return new Turn(orders, world.ComputeHash());
    }

    public void Follow(Turn turn)
    {
        if (Play(turn.Orders).Hash != turn.Hash) throw new InvalidDataException($"Out of step in turn {world.Ticks}.");
    }

    public void Dispose() => world.Dispose();
}
