#nullable enable
using System;
using System.Collections.Generic;
using Ordain.Native;
using static Ordain.Native.Imports;
using static Ordain.Native.Results;

namespace Ordain
{
    /// <summary>
    /// The entities and globals of one game, at one tick. Any number of threads may read a world at once.
    /// Changing it while it is in use, even by the caller of a host function, throws
    /// <see cref="InvalidOperationException"/>.
    /// </summary>
    public sealed unsafe partial class World : IDisposable
    {
        private readonly WorldHandle handle;
        private readonly Access access = new();

        /// <summary>Starts a new game: loads the entities from the data files and runs <c>setup</c>.</summary>
        /// <param name="rules">The game.</param>
        /// <param name="seed">The seed of all random draws.</param>
        /// <param name="threads">
        /// With 1, no thread is ever started. With 0, large scopes use a thread for each core. Results do not
        /// depend on it.
        /// </param>
        public World(Rules rules, ulong seed = 0, int threads = 1)
        {
            Check(ordain_world_new(Rules.HandleOf(rules), seed, Unsigned(threads, nameof(threads)), out var world));
            handle = new WorldHandle(world) { Functions = rules };
            Rules = rules;
        }

        private World(WorldHandle handle, Rules rules)
        {
            this.handle = handle;
            handle.Functions = rules;
            Rules = rules;
        }

        /// <summary>The rules that this world runs.</summary>
        public Rules Rules { get; private set; }

        /// <summary>How many ticks have run.</summary>
        public long Ticks
        {
            get
            {
                using var lease = access.Read();
                return (long)ordain_world_ticks(handle);
            }
        }

        /// <summary>The seed of all later random draws. Set it after a checkpoint to give a trial other dice.</summary>
        public ulong Seed
        {
            get
            {
                using var lease = access.Read();
                return ordain_world_seed(handle);
            }
            set
            {
                using var lease = access.Write();
                Check(ordain_world_set_seed(handle, value));
            }
        }

        /// <summary>Whether <see cref="TickPhase"/> has begun a tick and not yet ended it.</summary>
        public bool IsMidTick
        {
            get
            {
                using var lease = access.Read();
                return ordain_world_is_mid_tick(handle);
            }
        }

        /// <summary>Whether a limit stopped a tick half-way. Such a world can neither tick nor be saved.</summary>
        public bool IsInterrupted
        {
            get
            {
                using var lease = access.Read();
                return ordain_world_is_interrupted(handle);
            }
        }

        /// <summary>Like the constructor, but the world has no entities and <c>setup</c> does not run.</summary>
        public static World CreateEmpty(Rules rules, ulong seed = 0, int threads = 1)
        {
            Check(ordain_world_empty(Rules.HandleOf(rules), seed, Unsigned(threads, nameof(threads)), out var world));
            return new World(new WorldHandle(world), rules);
        }

        /// <summary>Copies the world. This is cheap, as a column is copied only when either world writes to it.</summary>
        public World Clone()
        {
            using var lease = access.Read();
            Check(ordain_world_clone(handle, out var clone));
            return new World(new WorldHandle(clone), Rules);
        }

        /// <summary>
        /// Runs every rule that is due. A fault, such as a division by zero, skips one statement for one entity and
        /// throws nothing. Exceeding a limit throws, and leaves the world interrupted.
        /// </summary>
        public void Tick()
        {
            using var lease = access.Write();
            Check(ordain_world_tick(handle));
        }

        /// <summary>
        /// Runs the next phase of a tick, so that a long tick can be spread over frames. Until the last one,
        /// the world can be read, but changing or saving it is the error <c>mid-tick</c>.
        /// </summary>
        public Phase TickPhase()
        {
            using var lease = access.Write();
            Check(ordain_world_tick_phase(handle, out var phase));
            return new Phase(phase.Take());
        }

        /// <summary>Accepts an interrupted world as it is, so that it can go on.</summary>
        public void AcceptInterruptedTick()
        {
            using var lease = access.Write();
            Check(ordain_world_accept_interrupted_tick(handle));
        }

        /// <summary>Runs an <c>effect</c>, such as a player's order.</summary>
        public void Call(string effect, params Value[] args)
        {
            using var lease = access.Write();
            using var arena = Arena.Rent();
            Check(ordain_world_call(handle, arena.Text(effect), arena.Values(args), args.Size()));
        }

        /// <summary>Runs an <c>effect</c> that has been looked up.</summary>
        public void Call(Effect effect, params Value[] args)
        {
            using var lease = access.Write();
            using var arena = Arena.Rent();
            Check(ordain_world_call_effect(handle, Effect.HandleOf(effect), arena.Values(args), args.Size()));
        }

        /// <summary>Checks and runs statements, such as a console command.</summary>
        public void Apply(string statements)
        {
            using var lease = access.Write();
            using var arena = Arena.Rent();
            Check(ordain_world_apply(handle, arena.Text(statements)));
        }

        /// <summary>Checks and runs statements that read these inputs by name, and lists their warnings.</summary>
        public IReadOnlyList<Diagnostic> ApplyWith(string statements, params (string Name, Value Value)[] inputs)
        {
            using var lease = access.Write();
            using var arena = Arena.Rent();
            Check(ordain_world_apply_with(handle, arena.Text(statements), arena.Named(inputs), inputs.Size(), out var list));
            return list.Take().Each(item => new Diagnostic(item));
        }

        /// <summary>Removes and lists the messages that rules have queued.</summary>
        public IReadOnlyList<Message> TakeMessages()
        {
            using var lease = access.Write();
            Check(ordain_world_take_messages(handle, out var list));
            return list.Take().Each(Message.From);
        }

        /// <summary>Removes and lists the faults: one for each statement that has faulted since the last call.</summary>
        public IReadOnlyList<Fault> TakeFaults()
        {
            using var lease = access.Write();
            Check(ordain_world_take_faults(handle, out var list));
            return list.Take().Each(item => new Fault(item));
        }

        /// <summary>Lists the faults without removing them.</summary>
        public IReadOnlyList<Fault> GetFaults()
        {
            using var lease = access.Read();
            Check(ordain_world_faults(handle, out var list));
            return list.Take().Each(item => new Fault(item));
        }

        /// <summary>Frees the world. Any later use of it throws <see cref="ObjectDisposedException"/>.</summary>
        public void Dispose() => handle.Dispose();

        /// <summary>Runs <paramref name="use"/> on a world that the C library lends to a callback.</summary>
        internal static void Borrow(IntPtr pointer, Rules rules, bool isReadOnly, Action<World> use)
        {
            var world = new World(new WorldHandle(pointer, isOwned: false), rules) { access = { IsReadOnly = isReadOnly } };
            try
            {
                use(world);
            }
            finally
            {
                // The callback may have passed the world to a thread that is still using it.
                world.Dispose();
                world.access.WaitUntilIdle();
            }
        }

        private static nuint Unsigned(int count, string name) => count >= 0 ? (nuint)count : throw new ArgumentOutOfRangeException(name);
    }
}
