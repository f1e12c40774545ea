import type { ContainerSandbox } from "../../sandbox/container.ts";
import type { Engine } from "../../sandbox/engine.ts";
import { findSandbox } from "../../sandbox/probe.ts";
import { BlockedError } from "../../system/errors.ts";

/** Docker, else Podman. Throws if neither answers. */
export async function engineFor(task: { name: string }): Promise<Engine> {
  const { sandbox, works, problem } = await findSandbox((sandbox) => "engine" in sandbox);
  if (works) return (sandbox as ContainerSandbox).engine;
  throw new BlockedError(
    `${task.name} runs in a container, and no engine answers. ` +
      `Install and start Docker or Podman.\n${problem}`,
  );
}
