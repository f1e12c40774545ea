import { join } from "@std/path";
import { cachedFolder } from "../lib/system/cache.ts";
import { cachePath } from "../lib/system/places.ts";
import { installFromCondaForge } from "../lib/system/conda.ts";

/** The last Deno that can be its own runtime, and so compiles with no download of one. */
export const OFFLINE_VERSION = "1.41.0";

export async function offlineDeno(): Promise<{ executable: string; cache: string }> {
  const cache = cachePath("build", "deno-dir");
  const given = Deno.env.get("FLOWBENCH_OFFLINE_DENO");
  if (given) return { executable: given, cache };
  const folder = await cachedFolder(
    `build/deno-${OFFLINE_VERSION}`,
    (into) => installFromCondaForge(join(into, "env"), `deno=${OFFLINE_VERSION}`),
  );
  return { executable: join(folder, "env", "bin", "deno"), cache };
}
