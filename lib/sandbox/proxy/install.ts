import { join } from "@std/path";
import { cachedFolder } from "../../system/cache.ts";
import { writeText } from "../../system/files.ts";
import { hashValue } from "../../system/hash.ts";
import { ESBUILD, npmTool } from "../../system/npm_tool.ts";
import { trustedShell } from "../../system/shell.ts";
import { proxySource, SERVER } from "./source.ts";

const OPTIONS = [
  "--bundle",
  "--splitting",
  "--platform=node",
  "--target=node20",
  "--format=esm",
  "--out-extension:.js=.mjs",
  "--log-level=error",
  // proxy-chain tells its errors apart by their class's name.
  "--keep-names",
  // Older packages call `require`, which a module lacks.
  '--banner:js=const require = (await import("node:module")).createRequire(import.meta.url);',
];

/** Builds the proxy for Node.js, once, and gives the path of its program. */
export async function installProxy(): Promise<string> {
  const source = await proxySource();
  const key = `tools/proxy-${hashValue([source, OPTIONS]).slice(0, 12)}`;
  const built = await cachedFolder(key, async (cwd) => {
    const modules = join(await npmTool({ ...ESBUILD, ...source.packages }), "node_modules");
    for (const [path, text] of Object.entries(source.files)) writeText(join(cwd, path), text);
    const $ = trustedShell({ cwd, env: { NODE_PATH: modules } });
    await $`${join(modules, ".bin/esbuild")} ${`${SERVER}/main.ts`} --outdir=. ${OPTIONS}`;
  });
  return join(built, "main.mjs");
}
