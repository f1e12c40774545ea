import type { Task } from "../bench/task.ts";
import { findSandbox } from "../sandbox/probe.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { BlockedError } from "../system/errors.ts";
import { announce } from "../system/progress.ts";

async function choose(image: string | null, taskName: string): Promise<Sandbox> {
  if (image) {
    const { sandbox } = await findSandbox(({ fetchImage }) => fetchImage !== undefined);
    if (sandbox.fetchImage) {
      await sandbox.fetchImage(image);
      return sandbox;
    }
  }
  const { sandbox, works, problem } = await findSandbox((it) => it.mounts && !it.fetchImage);
  if (!works) {
    const cause = problem ?? "only Linux's sandbox can mount one.";
    const wayOut = image
      ? "Or start Docker or Podman."
      : "Or name an image in the task, and start Docker or Podman.";
    throw new BlockedError(
      `${taskName} is verified with its work copy mounted at a fixed path, but ${cause} ${wayOut}`,
    );
  }
  if (image) {
    announce(
      "No Docker or Podman engine answers, " +
        `so this machine's tools stand in for ${image}, sandboxed.`,
    );
  }
  return sandbox;
}

const chosen = new Map<string | null, Promise<Sandbox>>();

/**
 * Where a task's verifier and solution script run: in its image if an engine answers, and else on
 * this machine's tools. It is chosen once, so that all runs of a matrix are scored alike.
 */
export function scriptSandbox({ container, name }: Task): Promise<Sandbox> {
  const image = container?.image ?? null;
  const sandbox = chosen.get(image) ?? choose(image, name);
  chosen.set(image, sandbox);
  return sandbox;
}
