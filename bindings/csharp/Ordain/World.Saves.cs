#nullable enable
using System;
using System.Collections.Generic;
using Ordain.Native;
using static Ordain.Native.Imports;
using static Ordain.Native.Results;

namespace Ordain
{
    public sealed unsafe partial class World
    {
        /// <summary>Validates and loads a save. Its contents are matched by name, so the rules may have changed.</summary>
        /// <param name="rules">The game.</param>
        /// <param name="save">What <see cref="Save"/> returned.</param>
        /// <param name="dropUnknown">Whether to drop what the rules no longer declare, rather than throw.</param>
        /// <param name="threads">As for the constructor.</param>
        public static World Load(Rules rules, ReadOnlySpan<byte> save, bool dropUnknown = false, int threads = 1)
        {
            fixed (byte* bytes = save)
            {
                nuint count = Unsigned(threads, nameof(threads));
                Check(ordain_world_load(Rules.HandleOf(rules), bytes, (nuint)save.Length, dropUnknown, count, out var world));
                return new World(new WorldHandle(world), rules);
            }
        }

        /// <summary>Returns the whole state, which loads on any machine and from any language.</summary>
        public byte[] Save()
        {
            using var lease = access.Read();
            Check(ordain_world_save(handle, out var save));
            try
            {
                return new ReadOnlySpan<byte>(save.data, checked((int)save.length)).ToArray();
            }
            finally
            {
                ordain_bytes_clear(ref save);
            }
        }

        /// <summary>
        /// Switches to other rules, as if by saving and loading. Look up your fields, effects and queries again.
        /// </summary>
        public void Reload(Rules rules, bool dropUnknown = false)
        {
            using var lease = access.Write();
            Check(ordain_world_reload(handle, Rules.HandleOf(rules), dropUnknown));
            handle.Functions = Rules = rules;
        }

        /// <summary>Lists the data that was dropped, changed or left out when the world started or loaded.</summary>
        public IReadOnlyList<Diagnostic> GetWarnings()
        {
            using var lease = access.Read();
            Check(ordain_world_warnings(handle, out var list));
            return list.Take().Each(item => new Diagnostic(item));
        }

        /// <summary>
        /// Hashes all that a save holds, to 32 hex digits. Peers that made the same changes get the same hash.
        /// </summary>
        public string ComputeHash()
        {
            using var lease = access.Read();
            byte* hex = stackalloc byte[33];
            Check(ordain_world_hash(handle, hex));
            return ReadText(hex);
        }
    }
}
