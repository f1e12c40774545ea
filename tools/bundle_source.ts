import { basename, join } from "@std/path";
import { remove } from "../lib/system/files.ts";
import { npmTool } from "../lib/system/npm_tool.ts";
import { lastLines, runTool } from "../lib/system/shell.ts";

/**
 * Our own modules as a few plain JavaScript files, and the new entry's path. Packages stay as they are.
 * Deno 1.41 hashes every embedded module and its source map at each start, and this leaves it a third of the bytes.
 */
export async function bundleSource(
  entry: string,
  project: { root: string; imports: Record<string, string> },
): Promise<string> {
  const esbuild = join(await npmTool({ esbuild: "0.28.2" }), "node_modules/.bin/esbuild");
  const folder = join(project.root, "dist", "bundled");
  const ours = Object.entries(project.imports).filter(([, target]) => target.startsWith("./"));
  remove(folder);
  const { code, stderr } = await runTool([
    ...[
      esbuild,
      entry,
      `--outdir=${folder}`,
      "--bundle",
      "--splitting",
      "--format=esm",
      "--target=es2022",
    ],
    ...["--packages=external", "--define:import.meta.main=false"],
    ...ours.map(([name, target]) => `--alias:${name}=${target}`),
  ], { cwd: project.root });
  if (code !== 0) throw new Error(`esbuild failed:\n${lastLines(stderr)}`);
  return join(folder, basename(entry).replace(/\.ts$/, ".js"));
}
