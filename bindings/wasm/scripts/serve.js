// Serves site/ on the loopback address only.

import { fileURLToPath } from "node:url";
import { context } from "esbuild";

/** @param {number} [port] 0 for any that is free */
export async function serve(port) {
  const server = await context({ logLevel: "silent" });
  const servedir = fileURLToPath(new URL("../site", import.meta.url));
  const address = await server.serve({ servedir, host: "127.0.0.1", port });
  return { url: `http://127.0.0.1:${address.port}/`, close: () => server.dispose() };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) console.log((await serve()).url);
