import { dirname, join } from "@std/path";
import type { RunSpec } from "./plan/plan_run.ts";
import { invalid } from "./driver/endings.ts";
import type { DriverRecord } from "../store/score.ts";
import { KeptContainer } from "../sandbox/kept_container.ts";
import { BlockedError } from "../system/errors.ts";
import { engineFor } from "../workspace/image/find_engine.ts";
import { taskImage } from "../workspace/image/task_image.ts";
import { saveState, wholeImage } from "../workspace/image/whole_container.ts";
import { mountSolution } from "../workspace/image/whole_solution.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** The one container in which a worker takes all its turns. */
export interface WorkerContainer extends AsyncDisposable {
  /** The worker's workspace, moved into it. */
  workspace: Workspace;
  /** Where the container is itself the work, stores it and adds its image to the record. */
  keep(driver: DriverRecord): Promise<DriverRecord>;
}

/** The work copy stands in for the image's working folder, and the home is the image's own. */
async function inWholeContainer(spec: RunSpec, workspace: Workspace): Promise<Workspace> {
  const { task, campaign } = spec;
  const { work, access } = workspace;
  const { workFolder } = await wholeImage(task);
  const mounts = [{ from: work, at: workFolder, writable: true }];
  if (campaign.rehearsal && task.milestones[0].reference) {
    mounts.push(...mountSolution(task, join(dirname(work), "solution")));
  }
  const { HOME: _private, ...env } = workspace.env;
  return { ...workspace, env, access: { ...access, mounts } };
}

/** For a task with no image, it leaves the workspace and the record as they are. */
export async function workerContainer(
  spec: RunSpec,
  workspace: Workspace,
): Promise<WorkerContainer> {
  const { task } = spec;
  const image = await taskImage(task);
  const isWhole = task.container?.whole !== undefined;
  const placed = isWhole ? await inWholeContainer(spec, workspace) : workspace;
  const container = image &&
    new KeptContainer(await engineFor(task), { image: image.id, as: isWhole ? "root" : "user" });

  async function keep(driver: DriverRecord): Promise<DriverRecord> {
    if (!container || !isWhole || driver.status !== "scored") return driver;
    try {
      return { ...driver, state_image: await saveState(task, { container, work: workspace.work }) };
    } catch (error) {
      if (!(error instanceof BlockedError)) throw error;
      return { ...driver, ...invalid("setup", `its container was not stored: ${error.message}`) };
    }
  }

  return {
    workspace: { ...placed, sandbox: container?.sandbox ?? workspace.sandbox },
    keep,
    [Symbol.asyncDispose]: async () => await container?.[Symbol.asyncDispose](),
  };
}
