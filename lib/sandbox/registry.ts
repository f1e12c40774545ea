import { bubblewrap } from "./bubblewrap.ts";
import { container } from "./container.ts";
import { none } from "./none.ts";
import type { Sandbox } from "./sandbox.ts";
import { seatbelt } from "./seatbelt.ts";

/** In order of preference: the first that suits the job and works here is used. */
export const SANDBOXES: Sandbox[] = [
  container("docker"),
  container("podman"),
  bubblewrap,
  seatbelt,
  none,
];

/** Whether `output` comes from a sandbox that could not start its program. */
export function isSandboxError(output: string): boolean {
  return SANDBOXES.some(({ errorPrefix }) => errorPrefix && output.startsWith(errorPrefix));
}
