import { dirname, join, relative, resolve } from "@std/path";
import { z } from "zod";
import { imageName } from "../../bench/image.ts";
import { readJsonc } from "../../bench/jsonc_file.ts";
import type { ImageSource } from "../../sandbox/images.ts";
import { UsageError } from "../../system/errors.ts";
import { exists, isInside, realPath } from "../../system/files.ts";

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

const devcontainerSchema = z.looseObject({
  image: imageName.optional(),
  dockerFile: z.string().optional(),
  context: z.string().optional(),
  build: z.looseObject({
    dockerfile: z.string().optional(),
    context: z.string().optional(),
    args: z.record(z.string(), z.string()).optional(),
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
