#nullable enable
using System.Collections.Generic;
using Ordain.Native;
using static Ordain.Native.Imports;
using static Ordain.Native.Results;

namespace Ordain
{
    public sealed unsafe partial class World
    {
        /// <summary>Creates an entity. The fields that are not given get their defaults.</summary>
        public Entity Spawn(string kind, params (string Name, Value Value)[] fields)
        {
            using var lease = access.Write();
            using var arena = Arena.Rent();
            Check(ordain_world_spawn(handle, arena.Text(kind), arena.Named(fields), fields.Size(), out ulong entity));
            return new Entity(entity);
        }

        /// <summary>
        /// Finds the entity or item with this key, or <see cref="Entity.None"/>. Pass a composite key as a list.
        /// </summary>
        public Entity Find(string kind, Value key)
        {
            using var lease = access.Read();
            using var arena = Arena.Rent();
            Check(ordain_world_find(handle, arena.Text(kind), arena.Value(key), out ulong entity));
            return new Entity(entity);
        }

        /// <summary>Finds the entity with this id, or <see cref="Entity.None"/>.</summary>
        public Entity FindById(string kind, uint id)
        {
            using var lease = access.Read();
            using var arena = Arena.Rent();
            Check(ordain_world_entity(handle, arena.Text(kind), id, out ulong entity));
            return new Entity(entity);
        }

        /// <summary>Lists the entities of a kind, in the order of its columns.</summary>
        public IReadOnlyList<Entity> GetEntities(string kind)
        {
            using var lease = access.Read();
            using var arena = Arena.Rent();
            Check(ordain_world_entities(handle, arena.Text(kind), out var list));
            return list.Take().Entities();
        }

        /// <summary>Returns whether an entity exists.</summary>
        public bool Contains(Entity entity)
        {
            using var lease = access.Read();
            return ordain_world_contains(handle, entity.Bits);
        }

        /// <summary>Returns an entity's key if that is one text, number or member of an enum, and otherwise none.</summary>
        public Value GetKey(Entity entity)
        {
            using var lease = access.Read();
            Check(ordain_world_key(handle, entity.Bits, out var key));
            return key.Take();
        }

        /// <summary>Destroys an entity, and the children that require it as their parent.</summary>
        /// <returns>False if it was already gone.</returns>
        public bool Destroy(Entity entity)
        {
            using var lease = access.Write();
            return Succeeds(ordain_world_destroy(handle, entity.Bits), unless: "no-entity");
        }

        /// <summary>Reads a field. A derived field is computed now.</summary>
        public Value Get(Entity entity, Field field)
        {
            using var lease = access.Read();
            Check(ordain_world_get(handle, entity.Bits, Field.HandleOf(field), out var value));
            return value.Take();
        }

        /// <summary>Writes a field. A number is clamped and rounded, as by an assignment in a rule.</summary>
        public void Set(Entity entity, Field field, Value value)
        {
            using var lease = access.Write();
            using var arena = Arena.Rent();
            Check(ordain_world_set(handle, entity.Bits, Field.HandleOf(field), arena.Value(value)));
        }

        /// <summary>Reads a global.</summary>
        public Value GetGlobal(string name)
        {
            using var lease = access.Read();
            using var arena = Arena.Rent();
            Check(ordain_world_global(handle, arena.Text(name), out var value));
            return value.Take();
        }

        /// <summary>Writes a global.</summary>
        public void SetGlobal(string name, Value value)
        {
            using var lease = access.Write();
            using var arena = Arena.Rent();
            Check(ordain_world_set_global(handle, arena.Text(name), arena.Value(value)));
        }
    }
}
