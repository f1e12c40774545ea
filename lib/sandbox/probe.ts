import { none } from "./none.ts";
import { SANDBOXES } from "./registry.ts";
import type { Probe, Sandbox } from "./sandbox.ts";

export interface FoundSandbox extends Probe {
  /** `none`, if no other works. `problem` is then that of the first one tried. */
  sandbox: Sandbox;
  works: boolean;
}

const probes = new Map<Sandbox, Promise<Probe>>();

/** Each is tried once a process, so that all runs of a matrix get the same one. */
function probeOnce(sandbox: Sandbox): Promise<Probe> {
  const probe = probes.get(sandbox) ?? sandbox.probe();
  probes.set(sandbox, probe);
  return probe;
}

/** The first sandbox of the registry that `suits` the job and works on this machine. */
export async function findSandbox(suits: (sandbox: Sandbox) => boolean): Promise<FoundSandbox> {
  const isOnThisSystem = ({ system = Deno.build.os }: Sandbox): boolean => system === Deno.build.os;
  let problem: string | null = null;
  for (const sandbox of SANDBOXES.filter(isOnThisSystem).filter(suits)) {
    const probe = await probeOnce(sandbox);
    if (probe.problem === null) return { ...probe, sandbox, works: sandbox.enforces };
    problem ??= probe.problem;
  }
  return { sandbox: none, works: false, overlays: false, problem };
}

/** The sandbox for code that runs on this machine's tools, as workers and checks do. */
export function probeSandbox(): Promise<FoundSandbox> {
  return findSandbox((sandbox) => sandbox.enforces && !sandbox.fetchImage);
}
