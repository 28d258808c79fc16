// Encodes a project as a URL fragment, which browsers do not send to the server. The format is
// `v1=` followed by deflated JSON in URL-safe base 64.

import { bytesOf, type Files, MOST_BYTES, type Project, toBase64 } from "../project.ts";
import { pack, unpack } from "./stored.ts";

const PREFIX = "v1=";

export async function encode(project: Project, original: Files): Promise<string> {
  const json = new Blob([pack(project, original)]);
  if (json.size > MOST_BYTES) throw new Error("this game is too large for a link");
  const packed = json.stream().pipeThrough(new CompressionStream("deflate"));
  const base64 = toBase64(new Uint8Array(await new Response(packed).arrayBuffer()));
  return PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export async function decode(fragment: string): Promise<Project> {
  if (!fragment.startsWith(PREFIX)) throw new Error("it is not of a form that this page knows");
  return unpack(await inflate(fragment.slice(PREFIX.length)).catch(() => undefined));
}

async function inflate(text: string): Promise<unknown> {
  const bytes = bytesOf({ base64: text.replaceAll("-", "+").replaceAll("_", "/") });
  let size = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, out) {
      size += chunk.length;
      if (size > MOST_BYTES) out.error(new Error("too large"));
      else out.enqueue(chunk);
    },
  });
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(inflated.pipeThrough(bounded)).json();
}
