// Syntax highlighting and completion for Ordain. Finding errors is left to the engine's checker.

import type { CompletionSource } from "@codemirror/autocomplete";
import { HighlightStyle, StreamLanguage, type StringStream } from "@codemirror/language";
import { tags } from "@lezer/highlight";

const words = (text: string) => new Set(text.split(/\s+/));

/** These keywords can also be names, so they are highlighted only where no operator follows. */
const KEYWORDS = words(`kind enum global const fn extern effect setup rule every after before where
  order by desc limit one as ensure repeat spawn destroy log emit parent stat modifier on while attach
  detach for stacks changed event mean once per entity title option weight fire extend override disable
  was migrate test with data advance expect match transfer mutual set from to content held
  action require take any best of unique this`);
const RESERVED = words("and or xor not in if else let it");
const TYPES = words("number int decimal bool text key loc");
const INTRINSICS = words("has base can stacks ticks_left super");
const ATOMS = words("true false none");
const NAME = /^[\p{XID_Start}_]\p{XID_Continue}*/u;

/**
 * The stack of open delimiters on this line: `"` for a string, and `{` for an interpolation in one.
 */
type Open = string[];

function inText(stream: StringStream, open: Open): string {
  if (stream.match(/^(\\.|\{\{|[^"{])+/)) return "string";
  if (stream.next() === "{") open.push("{");
  else open.pop();
  return "string";
}

function token(stream: StringStream, open: Open): string | null {
  if (stream.sol()) open.length = 0;
  if (open.at(-1) === '"') return inText(stream, open);
  if (stream.eatSpace()) return null;
  if (stream.match(/^#.*/)) return "comment";
  if (stream.eat('"')) {
    open.push('"');
    return "string";
  }
  if (open.length > 0 && stream.eat("}")) {
    open.pop();
    return "string";
  }
  if (stream.match(/^\d[\d_]*(d\d+|(\.\d[\d_]*)?(e[+-]?\d+)?)/i)) return "number";
  if (!stream.match(NAME)) {
    stream.next();
    return null;
  }
  const name = stream.current();
  if (ATOMS.has(name)) return "number";
  if (RESERVED.has(name)) return "keyword";
  const isAnnotation = /:\s*$/.test(
    stream.string.slice(Math.max(0, stream.start - 4), stream.start),
  );
  const opensType = ["parent", "set", "mutual"].includes(name);
  if (isAnnotation && !opensType) return "typeName";
  if (stream.string[stream.start - 1] === "." || stream.match(/^\s*(:|[-+*/]?=)/, false))
    return null;
  if (TYPES.has(name) || /^\p{Lu}.*\p{Ll}/u.test(name)) return "typeName";
  if (stream.peek() === "(") return "labelName";
  return KEYWORDS.has(name) ? "keyword" : null;
}

export const ordain = StreamLanguage.define<Open>({
  name: "ordain",
  startState: () => [],
  copyState: (open) => [...open],
  token,
  languageData: { commentTokens: { line: "#" }, closeBrackets: { brackets: ["(", "[", "{", '"'] } },
});

export const colours = HighlightStyle.define([
  { tag: tags.keyword, class: "is-keyword" },
  { tag: tags.typeName, class: "is-type" },
  { tag: tags.labelName, class: "is-call" },
  { tag: tags.string, class: "is-text" },
  { tag: tags.number, class: "is-number" },
  { tag: tags.comment, class: "is-comment" },
]);

/** Offers the names that the rules declared when they last compiled. */
export function completions(names: () => string[]): CompletionSource {
  return (context) => {
    const word = context.matchBefore(/[\p{XID_Start}_]\p{XID_Continue}*/u);
    if (!word || context.tokenBefore(["comment", "string"])) return null;
    const labels = new Set([...names(), ...KEYWORDS, ...TYPES, ...INTRINSICS]);
    return { from: word.from, options: Array.from(labels, (label) => ({ label })) };
  };
}
