import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import { basename, join } from "@std/path";
import { BENCH_PARTS } from "../lib/bench/bench.ts";
import type { PackedBench } from "../lib/bench/embedded.ts";
import { walk, writeText } from "../lib/system/files.ts";
import { shortHash } from "../lib/system/hash.ts";

/**
 * npm packs a .gitignore only if it holds the line `!.gitignore`, and renames it as it installs.
 * The name is put back here, since commit ids depend on it.
 */
export function packBench(root: string): PackedBench {
  const isOutside = (path: string): boolean =>
    !BENCH_PARTS.includes(path.split("/")[0]) ||
    ["node_modules", ".DS_Store"].includes(basename(path));
  const files = walk(root, isOutside).map((path) => {
    const executable = ((Deno.statSync(join(root, path)).mode ?? 0) & 0o100) !== 0;
    return [
      path.replace(/(^|\/)\.npmignore$/, "$1.gitignore"),
      executable ? 0o755 : 0o644,
      Buffer.from(Deno.readFileSync(join(root, path))).toString("base64"),
    ];
  });
  const json = JSON.stringify(files);
  return { hash: shortHash(json), data: gzipSync(json).toString("base64") };
}

/** Writes the binary's entry point and the files that it carries. `dist` must lie directly in `root`. */
export function writeEntry(root: string, dist: string): string {
  writeText(
    join(dist, "bench.generated.js"),
    `export default ${JSON.stringify(packBench(root))};\n`,
  );
  const entry = join(dist, "entry.generated.js");
  writeText(
    entry,
    `import { provideEmbeddedBench } from "../lib/bench/embedded.ts";
import { main } from "../main.ts";
provideEmbeddedBench(async () => (await import("./bench.generated.js")).default);
Deno.exit(await main(Deno.args));
`,
  );
  return entry;
}
