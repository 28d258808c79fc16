// The colours of a game's landscapes and sides. The playground uses this file too.

/** @import {Rgb} from "./map-data.js" */

/**
 * Each word is a shade darker than the one before it, so that a map may use several of a row.
 * @type {[rgb: number, words: RegExp[]][]}
 */
const LANDSCAPES = [
  [0x5f93c4, [/ocean/, /deep/]],
  [0x86b6dd, [/\bsea\b|water/, /lake/, /river/]],
  [0xadd3ec, [/coast/, /shallow/]],
  [0x93bfae, [/marsh|wetland/, /swamp/, /\bbog|\bfen\b/]],
  [0x6fa06d, [/wood/, /forest/, /jungle/, /taiga/]],
  [0xb3d38b, [/meadow/, /grass/, /pasture/, /farm|field/]],
  [0xd5d897, [/steppe/, /plain/, /savanna/, /prairie/]],
  [0xefdfac, [/dune|beach/, /desert/, /sand/]],
  [0xc2aa82, [/downs/, /hill/, /highland/, /moor/]],
  [0x948e8c, [/peak/, /mountain/, /rock/, /cliff/]],
  [0xeef3f6, [/snow/, /\bice\b|glacier/, /tundra/]],
];
const SHADE = 0.08;

/** The first ids get hues that stand out from land and water, and from each other. */
const HUES = [85, 356, 268, 218, 28, 318, 190, 52, 128];
const GOLDEN_ANGLE = 137.5;

/**
 * Returns the colour that a player expects of a name such as Forest or Sea.
 * @param {string} name @returns {Rgb | undefined}
 */
export function landscapeColour(name) {
  const lower = name.toLowerCase();
  for (const [rgb, words] of LANDSCAPES) {
    const at = words.findIndex((word) => word.test(lower));
    if (at >= 0) return eachChannel((own) => ((rgb >> (16 - 8 * own)) & 255) * (1 - SHADE * at));
  }
  return undefined;
}

/** Returns the strong colour of a side's pieces. @param {number} id */
export function strongColour(id) {
  return colourOfId(id, 0.72, 0.44);
}

/** Returns a colour of the same hue for tiles, on which pieces stand out. @param {number} id */
export function paleColour(id) {
  return colourOfId(id, 0.58, 0.74);
}

/**
 * Converts from HSL, as the reports paint their maps pixel by pixel.
 * @param {number} id @param {number} saturation @param {number} lightness
 */
function colourOfId(id, saturation, lightness) {
  const hue = HUES[id] ?? (id - 1) * GOLDEN_ANGLE;
  const reach = saturation * Math.min(lightness, 1 - lightness);
  return eachChannel((own) => {
    const turn = (12 - 4 * own + hue / 30) % 12;
    return 255 * (lightness - reach * Math.max(-1, Math.min(turn - 3, 9 - turn, 1)));
  });
}

/** @param {(channel: number) => number} level @returns {Rgb} */
function eachChannel(level) {
  return [Math.round(level(0)), Math.round(level(1)), Math.round(level(2))];
}
