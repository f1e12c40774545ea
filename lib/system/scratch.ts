import { join } from "@std/path";
import { namesIn, remove } from "./files.ts";
import { startTimeOf } from "./processes.ts";

/** Tells apart machines and containers that share a temp folder, since each has its own pids. */
function pidSpace(): string {
  const namespace = Deno.build.os === "linux" ? Deno.readLinkSync("/proc/self/ns/pid") : "";
  let sum = 0;
  for (const letter of Deno.hostname() + namespace) sum = (sum * 31 + letter.charCodeAt(0)) >>> 0;
  return sum.toString(36);
}

/**
 * A name for a scratch folder. It holds its owner's pid, so that it can be removed after a kill.
 */
export function scratchName(): string {
  return `ws-${pidSpace()}-${Deno.pid}-${crypto.randomUUID().slice(0, 6)}`;
}

/** Removes the scratch folders in `root` whose process has ended. */
export function removeDeadScratch(root: string): void {
  const ours = new RegExp(`^ws-${pidSpace()}-(\\d+)-[0-9a-f]{6}$`);
  for (const name of namesIn(root)) {
    const pid = ours.exec(name)?.[1];
    try {
      if (pid && startTimeOf(Number(pid)) === null) remove(join(root, name));
    } catch {
      // Another user's, or another sweep got there first.
    }
  }
}
