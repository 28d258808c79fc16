// Decodes the data that `src/pack.rs` encodes.

/** @param {string} text */
async function unpackBytes(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/**
 * Joins byte planes into little-endian values of `width` bytes.
 * @param {Uint8Array} planes @param {number} width
 */
function interleave(planes, width) {
  const [bytes, count] = [new Uint8Array(planes.length), planes.length / width];
  for (let plane = 0; plane < width; plane++) {
    for (let at = 0; at < count; at++) bytes[at * width + plane] = planes[plane * count + at] ?? 0;
  }
  return bytes.buffer;
}

/** @param {string} text */
export async function unpackJson(text) {
  return JSON.parse(new TextDecoder().decode(await unpackBytes(text)));
}

/** @param {string} text */
export async function unpackWords(text) {
  return new Uint32Array(interleave(await unpackBytes(text), 4));
}

/** @param {string} text */
export async function unpackDoubles(text) {
  const planes = await unpackBytes(text);
  for (let at = 1; at < planes.length; at++) planes[at] = (planes[at] ?? 0) + (planes[at - 1] ?? 0);
  return new Float64Array(interleave(planes, 8));
}
