import { dirname, join } from "@std/path";
import { z } from "zod";
import { UsageError } from "../system/errors.ts";
import { exists } from "../system/files.ts";
import { benchPath } from "./fields.ts";

/** It reaches a container engine's command line, where a leading dash would be an option. */
export const imageName = z.string().trim().regex(
  /^\w[\w./:@-]*$/,
  "an image's name, such as python:3.12-slim",
);

/** What a task's `image` stands for. An image's name has no capitals, so it is no Dockerfile's. */
export function imageKind(image: string): "name" | "dockerfile" | "devcontainer" {
  if (/(^|[/.])devcontainer\.json$/.test(image)) return "devcontainer";
  return /(^|[/.])(Docker|Container)file[^/:]*$|\.dockerfile$/.test(image) ? "dockerfile" : "name";
}

export const IMAGE_RULE = "an image's name, a Dockerfile of the bench or the repo with no `..` " +
  "in its path, or devcontainer.json";

export const imageSchema = z.string().trim().refine(
  (image) => (imageKind(image) === "name" ? imageName : benchPath).safeParse(image).success,
  IMAGE_RULE,
);

/** The folder of the Dockerfile `image`, relative to the bench; null if the bench has none. */
export function benchContext(root: string, image: string): string | null {
  if (imageKind(image) !== "dockerfile" || !exists(join(root, image))) return null;
  const folder = dirname(join(".", image));
  if (!/^(\.$|tasks$|(hidden|reference)(\/|$))/.test(folder)) return folder;
  throw new UsageError(
    `${join(root, image)} could copy the answers into its image. ` +
      "Move it to a folder of its own, such as image/.",
  );
}
