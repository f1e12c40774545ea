import { basename, join } from "@std/path";
import { remove } from "../lib/system/files.ts";
import { ESBUILD, npmTool } from "../lib/system/npm_tool.ts";
import { trustedShell } from "../lib/system/shell.ts";

const OPTIONS = [
  "--bundle",
  "--splitting",
  "--format=esm",
  "--target=es2022",
  "--packages=external",
  "--define:import.meta.main=false",
];

const DECODER = "@exodus/bytes/encoding-browser.js";

/** Its build for Node.js needs more of `node:buffer` than Deno 1.41 has. That for browsers loads. */
async function decoderForBrowsers(imports: Record<string, string>): Promise<string> {
  const [version] = /(?<=@)[\d.]+/.exec(imports[DECODER])!;
  const folder = await npmTool({ "@exodus/bytes": version });
  return join(folder, "node_modules", DECODER.replace(/js$/, "browser.js"));
}

/**
 * Joins our own modules into a few JavaScript files, and returns the new entry's path.
 * Deno 1.41 hashes every embedded module and its source map at each start, so fewer bytes start
 * sooner. All packages but the decoder stay as they are.
 */
export async function bundleSource(
  entry: string,
  project: { root: string; imports: Record<string, string> },
): Promise<string> {
  const esbuild = join(await npmTool(ESBUILD), "node_modules/.bin/esbuild");
  const folder = join(project.root, "dist", "bundled");
  const aliases = Object.entries(project.imports)
    .filter(([, target]) => target.startsWith("./"))
    .map(([name, target]) => `--alias:${name}=${target}`);
  aliases.push(`--alias:${DECODER}=${await decoderForBrowsers(project.imports)}`);
  const $ = trustedShell({ cwd: project.root });
  remove(folder);
  await $`${esbuild} ${entry} --outdir=${folder} ${OPTIONS} ${aliases}`;
  return join(folder, basename(entry).replace(/\.ts$/, ".js"));
}
