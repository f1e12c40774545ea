import { dirname } from "@std/path";
import { exists } from "./files.ts";
import { which } from "./places.ts";

/** A tool that runs out of room deletes its half-written file, so a full disk is rarely at zero. */
const FULL_BELOW_KIB = 8 * 1024;

function nearestExisting(path: string): string {
  return exists(path) || dirname(path) === path ? path : nearestExisting(dirname(path));
}

/** Whether any of the paths is on a nearly full disk. Exit codes of tools do not tell. */
export async function isOnFullDisk(paths: readonly string[]): Promise<boolean> {
  const df = which("df");
  if (df === null) return false;
  const args = ["-Pk", "--", ...paths.map(nearestExisting)];
  const { stdout } = await new Deno.Command(df, { args, clearEnv: true }).output();
  const rows = new TextDecoder().decode(stdout).matchAll(/ (\d+) +\d+ +(-?\d+) +\d+% /g);
  return [...rows].some(([, size, free]) => Number(size) > 0 && Number(free) < FULL_BELOW_KIB);
}
