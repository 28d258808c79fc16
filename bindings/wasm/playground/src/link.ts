// Encodes a project as a URL fragment, which browsers do not send to the server. The format is
// `v1=` followed by deflated JSON in URL-safe base 64.

import { fetchFiles, MOST_CHARTS, MOST_TICKS, type Project } from "./project.ts";

const PREFIX = "v1=";
/**
 * An unedited example file with more characters than this is stored as null, and fetched again when
 * the link is opened.
 */
const LONGEST_COPY = 16_000;
/** Limits the inflated size, because a short link could otherwise expand to fill the memory. */
const MOST_BYTES = 8 << 20;
const MOST_FILES = 200;

export async function encode(project: Project, original: Project["files"]): Promise<string> {
  const files = Object.entries(project.files).map(([path, text]) => [
    path,
    text.length > LONGEST_COPY && text === original[path] ? null : text,
  ]);
  const json = new Blob([JSON.stringify({ ...project, files: Object.fromEntries(files) })]);
  if (json.size > MOST_BYTES || files.length > MOST_FILES) {
    throw new Error("this game is too large for a link");
  }
  const packed = json.stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export async function decode(fragment: string): Promise<Project> {
  if (!fragment.startsWith(PREFIX)) throw new Error("it is not of a form that this page knows");
  const stored = await inflate(fragment.slice(PREFIX.length)).catch(() => undefined);
  if (!isStored(stored)) throw new Error("it is damaged or was cut short");
  const { example, mods, seed, charts, actions, tick } = stored;
  const original = Object.values(stored.files).includes(null) ? await fetchFiles(example) : {};
  const files = Object.entries(stored.files).map(([path, text]) => {
    const found = text ?? original[path];
    if (typeof found !== "string") throw new Error(`the example no longer has ${path}`);
    return [path, found];
  });
  return { example, files: Object.fromEntries(files), mods, seed, charts, actions, tick };
}

async function inflate(text: string): Promise<unknown> {
  const binary = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  let size = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, out) {
      size += chunk.length;
      if (size > MOST_BYTES) out.error(new Error("too large"));
      else out.enqueue(chunk);
    },
  });
  const packed = new Blob([Uint8Array.from(binary, (char) => char.charCodeAt(0))]).stream();
  return new Response(
    packed.pipeThrough(new DecompressionStream("deflate")).pipeThrough(bounded),
  ).json();
}

type Stored = Omit<Project, "files"> & { files: Record<string, string | null> };

function isStored(value: unknown): value is Stored {
  const { example, files, mods, seed, charts, actions, tick } = Object(value);
  const isText = (text: unknown) => typeof text === "string";
  const isCount = (count: number, most: number) =>
    Number.isInteger(count) && count >= 0 && count <= most;
  const texts = Object.values(Object(files));
  return (
    isText(example) &&
    typeof files === "object" &&
    texts.length > 0 &&
    texts.length <= MOST_FILES &&
    texts.every((text) => text === null || isText(text)) &&
    isCount(seed, Number.MAX_SAFE_INTEGER) &&
    isCount(tick, MOST_TICKS) &&
    Array.isArray(mods) &&
    mods.every(isText) &&
    Array.isArray(charts) &&
    charts.length <= MOST_CHARTS &&
    charts.every(isText) &&
    Array.isArray(actions) &&
    // Only the tick is validated here. The engine checks the rest, and logs an invalid order.
    actions.every((action) => isCount(action?.tick, tick))
  );
}
