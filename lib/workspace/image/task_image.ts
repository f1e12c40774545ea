import { dirname, join, relative, resolve } from "@std/path";
import { z } from "zod";
import { benchContext, imageKind, imageName } from "../../bench/image.ts";
import { readJsonc } from "../../bench/jsonc_file.ts";
import type { Task } from "../../bench/task.ts";
import { containersOf } from "../../sandbox/container.ts";
import { fetchImage, type Image, type ImageSource } from "../../sandbox/images.ts";
import type { BenchSandbox, Sandbox } from "../../sandbox/sandbox.ts";
import { UsageError } from "../../system/errors.ts";
import { exists, isInside, realPath } from "../../system/files.ts";
import { writeTree } from "../../system/git/repo.ts";
import { tempFolder } from "../../system/places.ts";
import { taskRepo } from "../task_repo.ts";
import { engineFor } from "./find_engine.ts";
import { wholeImage } from "./whole_container.ts";

const USUAL_PLACES = [".devcontainer/devcontainer.json", ".devcontainer.json"];

/** Keys that change what the container holds, and that only a dev container tool applies. */
const NOT_APPLIED = [
  "features",
  "containerEnv",
  "remoteEnv",
  "onCreateCommand",
  "updateContentCommand",
  "postCreateCommand",
  "postStartCommand",
];

const LOCAL_VARIABLE = /\$\{(?:localEnv|env):\w+(?::([^}]*))?\}/g;

/** The user's variables may be secret, and a worker can read the image. So each gets its default. */
const withDefaults = z.string().transform((text) => text.replace(LOCAL_VARIABLE, "$1")).refine(
  (text) => !text.includes("${"),
  "text with no ${…} but ${localEnv:NAME:DEFAULT}. Give the task a Dockerfile or an image's name",
);

const devcontainerSchema = z.looseObject({
  image: withDefaults.pipe(imageName).optional(),
  dockerFile: z.string().optional(),
  context: z.string().optional(),
  build: z.looseObject({
    dockerfile: z.string().optional(),
    context: z.string().optional(),
    args: z.record(z.string(), withDefaults).optional(),
    target: z.string().optional(),
  }).optional(),
});

/** The image that a checkout's devcontainer.json describes. `named` is the task's `image`. */
export function devcontainerImage(checkout: string, named: string): ImageSource {
  const places = named === "devcontainer.json" ? [named, ...USUAL_PLACES] : [named];
  const place = places.find((place) => exists(join(checkout, place)));
  if (place === undefined) {
    throw new UsageError(
      `the repo has no ${places.join(" or ")} at the task's commit. Fix the task's "image".`,
    );
  }
  const file = readJsonc(join(checkout, place), devcontainerSchema);
  const dockerfile = file.build?.dockerfile ?? file.dockerFile;
  const ignored = NOT_APPLIED.filter((key) => Object.keys(Object(file[key])).length > 0);
  if (ignored.length > 0) {
    const alone = dockerfile ? join(dirname(place), dockerfile) : file.image ?? "an image";
    throw new UsageError(
      `${place} has ${ignored.join(", ")}, which flowbench does not apply. If the tests need ` +
        `none of that, give ${alone} as the task's "image". Else give a Dockerfile that does it.`,
    );
  }
  if (dockerfile === undefined && file.image) return file.image;
  if (dockerfile === undefined) {
    throw new UsageError(
      `${place} names no image and no Dockerfile, and flowbench does not run Compose. ` +
        'Give the task\'s "image" one of those, and its databases as "services".',
    );
  }
  const inRepo = (path: string): string => {
    const whole = realPath(resolve(checkout, dirname(place), path));
    if (exists(whole) && isInside(whole, checkout)) return whole;
    throw new UsageError(`${place} names ${relative(checkout, whole)}, which is not in the repo.`);
  };
  return {
    dockerfile: inRepo(dockerfile),
    context: inRepo(file.build?.context ?? file.context ?? "."),
    args: file.build?.args,
    target: file.build?.target,
  };
}

function sourceInRepo(checkout: string, image: string): ImageSource {
  if (imageKind(image) === "devcontainer") return devcontainerImage(checkout, image);
  const dockerfile = join(checkout, image);
  if (exists(dockerfile)) return { dockerfile, context: checkout };
  throw new UsageError(
    `${image} is neither in the bench nor in the repo at the task's commit. ` +
      'Fix the task\'s "image".',
  );
}

async function fetchNamed(task: Task, image: string): Promise<Image> {
  const { name, root } = task;
  const engine = await engineFor(task);
  if (imageKind(image) === "name") return await fetchImage(engine, image, name);
  const folder = benchContext(root, image);
  if (folder !== null) {
    const build = { dockerfile: join(root, image), context: join(root, folder) };
    return await fetchImage(engine, build, name);
  }
  using checkout = tempFolder();
  await writeTree(await taskRepo(task), checkout.path);
  return await fetchImage(engine, sourceInRepo(checkout.path, image), name);
}

const images = new Map<string, Promise<Image>>();

/**
 * The image that a task's worker runs in; null if it runs on this machine's tools.
 * It is looked up once, so that a tag that moves does not change a running campaign.
 */
export async function taskImage(task: Task): Promise<Image | null> {
  if (task.container?.whole) return await wholeImage(task);
  if (task.image === undefined) return null;
  const place = imageKind(task.image) === "name" ? null : [task.root, task.repo];
  const key = JSON.stringify([task.image, place]);
  const image = images.get(key) ?? fetchNamed(task, task.image);
  images.set(key, image);
  return await image;
}

/** Containers of the task's image; null if it has none. */
export async function imageSandbox(task: Task): Promise<(Sandbox & { overlays: false }) | null> {
  const image = await taskImage(task);
  if (image === null) return null;
  const containers = containersOf(await engineFor(task), { image: image.id, as: "user" });
  return { ...containers, overlays: false };
}

/** Where a task's code runs: in its image, with what `sandbox` hides and shows, or in `sandbox`. */
export async function taskSandbox(task: Task, sandbox: BenchSandbox): Promise<BenchSandbox> {
  return { ...sandbox, ...await imageSandbox(task) };
}
