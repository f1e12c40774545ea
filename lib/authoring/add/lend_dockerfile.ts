import { join } from "@std/path";
import { benchContext } from "../../bench/image.ts";
import { copyFiles, remove } from "../../system/files.ts";

/**
 * A task is tried in a draft of the bench, which must then hold the bench's Dockerfile too.
 * Returns a function that takes it out again, so that it is not copied back.
 */
export function lendDockerfile(
  image: string | undefined,
  { bench, draft }: { bench: string; draft: string },
): () => void {
  const folder = image === undefined ? null : benchContext(bench, image);
  if (folder === null) return () => {};
  copyFiles(join(bench, folder), join(draft, folder));
  return () => remove(join(draft, folder));
}
