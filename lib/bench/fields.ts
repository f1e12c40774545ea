import { basename } from "@std/path";
import { z } from "zod";
import { UsageError } from "../system/errors.ts";

function staysInside(path: string): boolean {
  return path !== "" && !/^([/\\~]|[A-Za-z]:)/.test(path) && !path.split(/[/\\]/).includes("..");
}

export const benchPath = z.string().refine(staysInside, "a path inside the bench, with no `..`");
export const workPath = z.string().refine(staysInside, "a path inside the work copy, with no `..`");
export const globs = z.array(z.string().min(1));

/** Names become parts of folder names, so they cannot hold a separator or start with a dot. */
export const NAME_PATTERN = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._+-]{0,63}$/u;
export const NAME_RULE = "up to 64 letters, digits and . _ + -, starting with a letter or digit";
export const name = z.string().regex(NAME_PATTERN, NAME_RULE);

/** The name of a task or variant folder. Spaces become dashes, for the sake of matrix lines. */
export function nameOfFolder(folder: string): string {
  const name = basename(folder).normalize().trim().replace(/\s+/g, "-");
  if (!NAME_PATTERN.test(name)) {
    throw new UsageError(`${folder}: rename it. A name has ${NAME_RULE}.`);
  }
  return name;
}

export const variables = z.record(
  z.string().regex(/^[A-Za-z_]\w*$/, "a variable's name"),
  z.string(),
);
