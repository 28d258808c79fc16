#nullable enable
using System.Collections.Generic;
using Ordain.Native;
using static Ordain.Native.Imports;
using static Ordain.Native.Results;

namespace Ordain
{
    public sealed unsafe partial class World
    {
        /// <summary>
        /// Sets whether the host chooses the options of an entity's events. Unclaimed events draw one by weight.
        /// </summary>
        public void Claim(Entity entity, bool isClaimed = true)
        {
            using var lease = access.Write();
            Check(ordain_world_claim(handle, entity.Bits, isClaimed));
        }

        /// <summary>Lists the events that wait for <see cref="Choose"/>.</summary>
        public IReadOnlyList<Choice> GetChoices()
        {
            using var lease = access.Read();
            Check(ordain_world_choices(handle, out var list));
            return list.Take().Each(item => new Choice(item));
        }

        /// <summary>
        /// Makes a choice, by its <see cref="Choice.Event"/> and <see cref="Choice.Id"/> and the name of an option.
        /// </summary>
        public void Choose(string eventName, long id, string option)
        {
            using var lease = access.Write();
            using var arena = Arena.Rent();
            Check(ordain_world_choose(handle, arena.Text(eventName), unchecked((ulong)id), arena.Text(option)));
        }

        /// <summary>
        /// Sets the language of titles, options and reasons, such as <c>fr</c>. Peers may use different languages.
        /// </summary>
        public void SetLanguage(string language)
        {
            using var lease = access.Write();
            using var arena = Arena.Rent();
            Check(ordain_world_set_language(handle, arena.Text(language)));
        }

        /// <summary>Returns the Fluent message with this name in the world's language, or null if it is missing.</summary>
        public string? Translate(string name)
        {
            using var lease = access.Read();
            using var arena = Arena.Rent();
            Check(ordain_world_translate(handle, arena.Text(name), out var text));
            return text.Take().OptionalText();
        }
    }
}
