import { join } from "@std/path";
import { isFolder, namesIn } from "../../system/files.ts";
import { matchName } from "../../system/suggest.ts";
import type { Shape } from "../task.ts";

/** The path of `name` in `folder`, in whatever letter case it was saved. */
export function findEntry(folder: string, ...names: string[]): string | null {
  const present = namesIn(folder);
  const found = names.map((name) => matchName(name, present)).find(Boolean);
  return found === undefined ? null : join(folder, found);
}

/** An incomplete task counts too, so that its missing file is reported. */
function shapeOf(folder: string): Shape | null {
  if (findEntry(folder, "task.toml", "instruction.md")) return "harbor";
  const marks = ["task.md", "verify.sh", "meta.yaml", "environment"].filter((name) =>
    findEntry(folder, name)
  );
  return marks.length >= 2 ? "verify" : null;
}

/** The folders in a bench's tasks/ that are tasks, and not the repo of one. */
export function foreignFolders(root: string): { folder: string; shape: Shape }[] {
  const tasks = join(root, "tasks");
  return namesIn(tasks).filter((name) => !/^[._]/.test(name)).map((name) => join(tasks, name))
    .filter(isFolder)
    .flatMap((folder) => {
      const shape = shapeOf(folder);
      return shape ? [{ folder, shape }] : [];
    });
}
