import { dirname, join } from "@std/path";
import { makeFolder } from "../system/files.ts";

/**
 * Copies files into `folder`. `files` maps each new path to its source.
 * A link stays a link, and a source that is a folder gives an empty file.
 */
export function gather(files: Record<string, string>, folder: string): string {
  for (const [path, source] of Object.entries(files)) {
    const target = join(folder, path);
    makeFolder(dirname(target));
    const { isSymlink, isDirectory } = Deno.lstatSync(source);
    if (isSymlink) Deno.symlinkSync(Deno.readLinkSync(source), target);
    else if (isDirectory) Deno.writeTextFileSync(target, "");
    else Deno.copyFileSync(source, target);
  }
  return makeFolder(folder);
}
