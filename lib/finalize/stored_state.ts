import type { Task } from "../bench/task.ts";
import type { StoredRun } from "../store/stored_run.ts";
import { findImage } from "../sandbox/images.ts";
import { UsageError } from "../system/errors.ts";
import { engineFor } from "../workspace/image/find_engine.ts";

/** The image of a run's container, if its task is judged by that. Throws if it is not at hand. */
export async function storedState(run: StoredRun, task: Task): Promise<string | undefined> {
  if (!task.container?.whole) return undefined;
  const state = run.readDriver()?.state_image;
  const engine = await engineFor(task);
  if (state && await findImage(engine, state)) return state;
  const cause = state ? `${engine.program} does not have its image, ${state}` : "none was stored";
  throw new UsageError(
    `${run.folder} cannot be scored again here. ` +
      `${task.name} is judged by the container as the worker left it, and ${cause}.`,
  );
}
