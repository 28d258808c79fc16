#nullable enable
using System.Collections.Generic;
using Ordain.Native;
using static Ordain.Native.Imports;
using static Ordain.Native.Results;

namespace Ordain
{
    public sealed unsafe partial class World
    {
        /// <summary>Lists what an entity is offered, or with <see cref="Entity.None"/> the whole world.</summary>
        public IReadOnlyList<Offer> GetOffers(Entity entity)
        {
            using var lease = access.Read();
            Check(ordain_world_offers(handle, entity.Bits, out var list));
            return list.Take().Each(item => new Offer(item));
        }

        /// <summary>Returns the offer with these arguments, or null if the entity is not offered it.</summary>
        public Offer? GetOffer(Entity entity, string action, params Value[] args)
        {
            using var lease = access.Read();
            using var arena = Arena.Rent();
            Check(ordain_world_offer(handle, entity.Bits, arena.Text(action), arena.Values(args), args.Size(), out var offer));
            return offer.Take().Optional(item => new Offer(item));
        }

        /// <summary>Returns whether an action is offered and open.</summary>
        public bool Can(Entity entity, string action, params Value[] args)
        {
            using var lease = access.Read();
            using var arena = Arena.Rent();
            Check(ordain_world_can(handle, entity.Bits, arena.Text(action), arena.Values(args), args.Size(), out bool can));
            return can;
        }

        /// <summary>
        /// Takes an action if it is offered and open. Otherwise the world is unchanged, and the result says why.
        /// </summary>
        public Taken Take(Entity entity, string action, params Value[] args)
        {
            using var lease = access.Write();
            using var arena = Arena.Rent();
            Check(ordain_world_take(handle, entity.Bits, arena.Text(action), arena.Values(args), args.Size(), out var taken));
            return new Taken(taken.Take());
        }

        /// <summary>Shows what taking an action would do.</summary>
        public ActionPreview PreviewAction(Entity entity, string action, params Value[] args)
        {
            using var lease = access.Read();
            using var arena = Arena.Rent();
            Check(ordain_world_preview_action(handle, entity.Bits, arena.Text(action), arena.Values(args), args.Size(), out var preview));
            return new ActionPreview(preview.Take());
        }
    }
}
