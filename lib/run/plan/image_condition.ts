import type { Install } from "../../agents/agent.ts";
import type { Task } from "../../bench/task.ts";
import { NO_ACCESS } from "../../sandbox/access.ts";
import { capture } from "../../sandbox/capture.ts";
import { basicEnvironment } from "../../sandbox/environment.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { BlockedError } from "../../system/errors.ts";
import { tempFolder } from "../../system/places.ts";
import { lastLines } from "../../system/shell.ts";
import { imageSandbox, taskImage } from "../../workspace/image/task_image.ts";

/** Without bash a CLI starts, but fails every command, which would count against the worker. */
const TRY_CLI = 'bash -c : && "$0" --version';
/** A config's own command need not know --version. */
const FIND_COMMAND = 'test -x "$0" || { echo "the image has no $0"; exit 1; }';

async function requireStart(task: Task, install: Install): Promise<void> {
  using scratch = tempFolder();
  const { executable, paths, hashed } = install;
  const { code, output } = await capture({
    argv: ["/bin/sh", "-c", hashed ? FIND_COMMAND : TRY_CLI, executable],
    cwd: scratch.path,
    env: basicEnvironment({ home: scratch.path, tmp: scratch.path }),
    sandbox: await imageSandbox(task) as Sandbox,
    access: { ...NO_ACCESS, write: [scratch.path], read: [...paths, executable] },
  }, { seconds: 120 });
  if (code === 0) return;
  throw new BlockedError(
    `${executable} does not start in the image of ${task.name}. The agent is brought in from ` +
      "this machine, so run flowbench on Linux, with an image that has bash and glibc.\n" +
      lastLines(output, 3),
  );
}

const tried = new Map<string, Promise<void>>();

/** Fetches the task's image, tries the worker's CLI in it, and gives the run's condition. */
export async function imageCondition(task: Task, install: Install): Promise<{ image?: string }> {
  const image = await taskImage(task);
  if (image === null) return {};
  const key = `${image.id} ${install.executable}`;
  tried.set(key, tried.get(key) ?? requireStart(task, install));
  await tried.get(key);
  return { image: image.id };
}
