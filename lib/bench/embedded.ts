import { dirname, join, resolve } from "@std/path";

/** The built-in bench as the binary carries it. */
export interface PackedBench {
  hash: string;
  /** Base64 of gzipped JSON: a list of [path, mode, base64 content]. */
  data: string;
}

let loadPacked: (() => Promise<PackedBench>) | undefined;
let installedAt: string | undefined;

/**
 * Called by the entry points of the binary and the npm package.
 * A checkout needs no such call, since it is itself the built-in bench.
 */
export function provideEmbeddedBench(
  load: () => Promise<PackedBench>,
  path: string = Deno.execPath(),
): void {
  loadPacked = load;
  installedAt = path;
}

/** Where flowbench's own files are: the binary, the npm package or the checkout. */
export function ownPath(): string {
  if (installedAt) return installedAt;
  const thisFile = decodeURIComponent(new URL(import.meta.url).pathname);
  return resolve(dirname(thisFile), "../..");
}

/** The command line that starts this same flowbench again. */
export function ownCommand(): string[] {
  if (installedAt === Deno.execPath()) return [installedAt];
  const entry = join(ownPath(), installedAt ? "tools/npm_entry.ts" : "main.ts");
  const config = join(ownPath(), "deno.json");
  return [Deno.execPath(), "run", "-A", "--no-check", "--config", config, entry];
}

export async function embeddedBenchRoot(): Promise<string> {
  if (!loadPacked) return ownPath();
  const { hash, data } = await loadPacked();
  const { cachedFolder } = await import("../system/cache.ts");
  return await cachedFolder(`benches/${hash}`, async (folder) => {
    const [{ Buffer }, { gunzipSync }] = await Promise.all([
      import("node:buffer"),
      import("node:zlib"),
    ]);
    const files: [string, number, string][] = JSON.parse(
      gunzipSync(Buffer.from(data, "base64")).toString(),
    );
    for (const [path, mode, content] of files) {
      Deno.mkdirSync(dirname(join(folder, path)), { recursive: true });
      Deno.writeFileSync(join(folder, path), Buffer.from(content, "base64"), { mode });
    }
  });
}
