import init from "ordain";
import type { Reply, Request } from "../engine.ts";
import { Session } from "./session.ts";

const ready = init({ module_or_path: new URL("ordain.wasm", import.meta.url) }).then(() =>
  postMessage("ready" satisfies Reply),
);
const session = new Session();

self.onmessage = async ({ data: { method, args } }: MessageEvent<Request>) => {
  try {
    await ready;
    postMessage({ result: Reflect.apply(session[method], session, args) } satisfies Reply);
  } catch (error) {
    postMessage({ failure: String(error) } satisfies Reply);
  }
};
