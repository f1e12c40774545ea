// Some of our code runs under Node.js. flowbench carries its source, and esbuild joins that with
// its packages in the cache, once.

import { join } from "@std/path";
import project from "../../deno.json" with { type: "json" };
import { cachedFolder } from "./cache.ts";
import { writeText } from "./files.ts";
import { hashValue } from "./hash.ts";
import { ESBUILD, npmTool } from "./npm_tool.ts";
import { trustedShell } from "./shell.ts";

/** All that any such program imports. One install serves them all. */
const PACKAGES = [
  "@peculiar/x509",
  "eventsource-parser",
  "fzstd",
  "http-proxy-agent",
  "https-proxy-agent",
  "proxy-chain",
  "proxy-from-env",
  "reflect-metadata",
  "socks-proxy-agent",
  "unbash",
  "undici",
  "ws",
] as const;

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

/** Takes its source files by their paths in lib/, the entry first. Gives the built program's path. */
export async function buildForNode(name: string, files: Record<string, string>): Promise<string> {
  const packages = Object.fromEntries(
    PACKAGES.map((name) => [name, project.imports[name].split("@").at(-1)!]),
  );
  const key = `tools/${name}-${hashValue([files, packages, OPTIONS]).slice(0, 12)}`;
  const built = await cachedFolder(key, async (cwd) => {
    const modules = join(await npmTool({ ...ESBUILD, ...packages }), "node_modules");
    for (const [path, text] of Object.entries(files)) writeText(join(cwd, path), text);
    const $ = trustedShell({ cwd, env: { NODE_PATH: modules } });
    const entry = `main=${Object.keys(files)[0]}`;
    await $`${join(modules, ".bin/esbuild")} ${entry} --outdir=. ${OPTIONS}`;
  });
  return join(built, "main.mjs");
}
