// Rules that try to take all the stack or memory that WebAssembly has.

import { check } from "ordain";

const COMMON = `global x: number
global t: text = "ab"
kind A { n: number; me: A }
kind B { s: text }
setup { spawn B {}; repeat 40 { spawn A {} }; A { me = it } }
`;

const nested = (open, middle, close, depth) => open.repeat(depth) + middle + close.repeat(depth);

/**
 * Builds a chain of declarations. Each comes before the one that it uses, so that the checker must
 * recurse too.
 */
const chain = (depth, link, last) =>
  [...Array.from({ length: depth }, (_, at) => link(at, at + 1)), last(depth)].join("\n");

const SHAPES = {
  brackets: (depth) => `rule r { A { n = ${nested("(n + ", "1", ")", depth)} } }`,
  conditions: (depth) => `rule r { A { n = ${nested("if(n > 1, 0, ", "n", ")", depth)} } }`,
  texts: (depth) => `rule r { t = ${nested('"{', "x", '}"', depth)} }`,
  scopes: (depth) => `rule r { A { ${nested("me { ", "n += 1", "}", depth)} } }`,
  sums: (depth) => `rule r { x = ${nested("sum(every B, random() + ", "1", ")", depth)} }`,
  functions: (depth) =>
    `rule r { A { n = f0(n) } }\n${chain(
      depth,
      (own, next) => `fn f${own}(a: number) = sum(every B, f${next}(a))`,
      (own) => `fn f${own}(a: number) = a + x`,
    )}`,
  effects: (depth) =>
    `rule r { A { e0() } }\n${chain(
      depth,
      (own, next) => `effect e${own}() { B { e${next}() } }`,
      (own) => `effect e${own}() { x += 1 }`,
    )}`,
  "nested effects": (depth) =>
    `rule r { A { e0() } }\n${chain(
      Math.floor(depth / 30),
      (own, next) => `effect e${own}() { ${nested("every B { ", `e${next}()`, "}", 29)} }`,
      (own) => `effect e${own}() { ${nested("every B { ", "x += 1", "}", depth % 30)} }`,
    )}`,
  "nested sums": (depth) =>
    `rule r { A { n = f0() } }\n${chain(
      Math.floor(depth / 30),
      (own, next) => `fn f${own}() = ${nested("sum(every B, ", `f${next}()`, ")", 29)}`,
      (own) => `fn f${own}() = ${nested("sum(every B, ", "x", ")", depth % 30)}`,
    )}`,
  constants: (depth) =>
    `rule r { x = c0 }\n${chain(
      depth,
      (own, next) => `const c${own} = c${next}`,
      (own) => `const c${own} = 1`,
    )}`,
};

/** The name of each kind of deep nesting, with a function from a depth to a game's source. */
export const deep = Object.entries(SHAPES).map(([name, shape]) => [
  name,
  (depth) => COMMON + shape(depth),
]);

/** The greatest depth at which a game compiles. */
export function deepest(game) {
  let depth = 0;
  for (let step = 512; step >= 1; step /= 2) {
    if (check(game(depth + step)).every(({ severity }) => severity !== "error")) depth += step;
  }
  return depth;
}

/**
 * Games with a reaction that triggers itself, in some cases from the end of a long chain of effect
 * calls.
 */
export const chains = [0, 1, 35].flatMap((depth) =>
  [0, 70].map(
    (calls) => `${COMMON}rule r { e0() }
      on A.n changed { ${nested("me { ", "n += 1", "}", depth)} }
      ${chain(
        calls,
        (own, next) => `effect e${own}() { B { e${next}() } }`,
        (own) => `effect e${own}() { every A { n += 1 } }`,
      )}`,
  ),
);

export const greedy = Object.entries({
  "doubling spawns": "rule r { repeat 60 { A { spawn A {} } } }",
  "doubling text": "rule r { repeat 60 { t = t + t } }",
  "text in every row":
    'rule r { repeat 20 { t = t + t }\nrepeat 1e6 { spawn B { s = "{t}{random()}" } } }',
  "a range of 2^32 + 1": "rule r { x = sum(0..4294967296) }",
  "2^32 + 1 repeats": "rule r { repeat 4294967297 { x += 1 } }",
  "2^32 + 1 dice": "rule r { x = 4294967297d6 }",
  "cubic scopes":
    "rule r { repeat 9 { A { spawn A {} } }\nA as a { every A as b { every A where n > a.n + b.n { x += 1 } } } }",
}).map(([name, rules]) => [name, COMMON + rules]);
