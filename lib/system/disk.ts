import { dirname } from "@std/path";
import { exists } from "./files.ts";
import { which } from "./places.ts";

/** A tool that runs out of room deletes its half-written file, so the disk is rarely at zero afterwards. */
const NEARLY_NO_KIB = 8 * 1024;

function nearestExisting(path: string): string {
  return exists(path) || dirname(path) === path ? path : nearestExisting(dirname(path));
}

/** Whether any of the paths is on a disk with next to no room. For a tool whose exit code does not say so. */
export async function isOnFullDisk(paths: readonly string[]): Promise<boolean> {
  const df = which("df");
  if (df === null) return false;
  const args = ["-Pk", "--", ...paths.map(nearestExisting)];
  const { stdout } = await new Deno.Command(df, { args, clearEnv: true }).output();
  const rows = new TextDecoder().decode(stdout).matchAll(/ (\d+) +\d+ +(-?\d+) +\d+% /g);
  return [...rows].some(([, size, free]) => Number(size) > 0 && Number(free) < NEARLY_NO_KIB);
}
