// A Harbor task's work is all that its container holds. The work copy is only the part of it that
// git follows, for the diff and the metrics.
import { join } from "@std/path";
import { startingFiles } from "../../bench/foreign/common.ts";
import type { FileMap, Task, WholeContainer } from "../../bench/task.ts";
import { type Mount, NO_ACCESS } from "../../sandbox/access.ts";
import { capture } from "../../sandbox/capture.ts";
import { containersOf } from "../../sandbox/container.ts";
import { fetchImage, findImage, type Image } from "../../sandbox/images.ts";
import { KeptContainer } from "../../sandbox/kept_container.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { SYSTEM_FOLDERS } from "../../sandbox/toolchains.ts";
import { cachedFolder } from "../../system/cache.ts";
import { BlockedError } from "../../system/errors.ts";
import { makeFolder } from "../../system/files.ts";
import { hashValue } from "../../system/hash.ts";
import { lastLines } from "../../system/shell.ts";
import { engineFor } from "./find_engine.ts";

const COPY_SECONDS = 1800;
const TRANSFER = "/.flowbench-transfer";
const COPY_OUT = `mkdir -p "$1" && cp -a "$1/." ${TRANSFER}`;
/** Also links the work copy's own path, $2, which the worker may have written into its files. */
const COPY_IN = `rm -rf "$1" "$2" && mkdir -p "$1" "\${2%/*}" && cp -a ${TRANSFER}/. "$1" && ` +
  'chown -hR 0:0 "$1" && ln -s "$1" "$2"';

/** What no snapshot holds. */
export const UNTRACKED = [".git", "node_modules", "__pycache__"];

export interface WholeImage extends Image {
  /** The folder that the work copy stands for: `workdir`, unless that holds the system. */
  workFolder: string;
}

export function wholeOf(task: Task): WholeContainer {
  return task.container?.whole as WholeContainer;
}

async function fetchWhole(task: Task): Promise<WholeImage> {
  const whole = wholeOf(task);
  const image = await fetchImage(await engineFor(task), whole.image, task.name);
  const workdir = whole.workdir ?? image.workdir;
  const holdsSystem = ["/", "/tmp", "/var", ...SYSTEM_FOLDERS].includes(workdir);
  return { ...image, workdir, workFolder: holdsSystem ? "/app" : workdir };
}

const images = new WeakMap<WholeContainer, Promise<WholeImage>>();

/** The container as the worker finds it. It is built on first use. */
export function wholeImage(task: Task): Promise<WholeImage> {
  const image = images.get(wholeOf(task)) ?? fetchWhole(task);
  images.set(wholeOf(task), image);
  return image;
}

async function transfer(
  sandbox: Sandbox,
  { script, args, folder }: { script: string; args: string[]; folder: Omit<Mount, "at"> },
): Promise<void> {
  const argv = ["/bin/sh", "-c", script, "sh", ...args];
  const access = { ...NO_ACCESS, mounts: [{ ...folder, at: TRANSFER }] };
  const launch = { argv, cwd: "/", env: {}, sandbox, access };
  const { code, output } = await capture(launch, { seconds: COPY_SECONDS });
  if (code === 0) return;
  throw new BlockedError(`cannot copy the container's ${args[0]}:\n${lastLines(output, 3)}`);
}

/** The work folder of an image of this task, in the cache. By default, of the one it starts from. */
export async function workFolderOf(task: Task, state?: string): Promise<string> {
  const { id, workFolder } = await wholeImage(task);
  const image = state ?? id;
  const cached = await cachedFolder(`images/${hashValue([image, workFolder])}`, async (into) => {
    const sandbox = containersOf(await engineFor(task), { image, as: "root" });
    const folder = { from: makeFolder(join(into, "files")), writable: true };
    await transfer(sandbox, { script: COPY_OUT, args: [workFolder], folder });
  });
  return join(cached, "files");
}

/** The files of that folder that git follows. */
export async function trackedFiles(task: Task, state?: string): Promise<FileMap> {
  const files = Object.entries(startingFiles(await workFolderOf(task, state)));
  const isTracked = (path: string): boolean =>
    !path.split("/").some((name) => UNTRACKED.includes(name));
  return Object.fromEntries(files.filter(([path]) => isTracked(path)));
}

/** Stores the worker's container as an image, with `work` in it, and gives the image's id. */
export async function saveState(
  task: Task,
  { container, work }: { container: KeptContainer; work: string },
): Promise<string> {
  const engine = await engineFor(task);
  const { workFolder } = await wholeImage(task);
  const tag = `localhost/flowbench-run:${crypto.randomUUID()}`;
  await container.saveAs(tag);
  // An engine stores no volume, so a second container copies the work into the image.
  await using joined = new KeptContainer(engine, { image: tag, as: "root" });
  const folder = { from: work, writable: false };
  await transfer(joined.sandbox, { script: COPY_IN, args: [workFolder, work], folder });
  await joined.saveAs(tag);
  const saved = await findImage(engine, tag);
  if (saved === null) throw new BlockedError(`${engine.program} does not list ${tag}.`);
  return saved.id;
}
