import { BlockedError } from "../system/errors.ts";
import type { Access } from "./access.ts";
import { startServices } from "./services.ts";
import { openTunnels } from "./tunnels.ts";

/** What was to run beside a program did not start, so the program never ran and is not to blame. */
export class PreludeError extends BlockedError {}

export function hasServices({ services = {} }: Pick<Access, "services">): boolean {
  return Object.keys(services).length > 0;
}

/**
 * The command that runs inside a sandbox before its program, which follows as its arguments. It
 * opens the tunnels, starts the services, and prints an empty line. It is empty if there are none.
 */
export function preludeOf(access: Access): string[] {
  const steps = [];
  if (access.tunnels) steps.push(openTunnels(access.tunnels));
  if (hasServices(access)) steps.push(startServices(access.services!));
  if (steps.length === 0) return [];
  return ["/bin/sh", "-c", [...steps, 'echo; exec "$@"'].join("\n"), "sh"];
}
