import { dirname, join } from "@std/path";
import type { Overlay } from "../sandbox/access.ts";
import { clearWay, isFolder, isInside, makeFolder, remove, writeText } from "../system/files.ts";
import { copyTree } from "./checkout.ts";
import type { Dependencies } from "./dependencies.ts";

export interface Destination {
  work: string;
  /** The package store that this copy is to use. */
  store: string;
  /** Where overlays keep their changes. Without it, the dependencies are copied. */
  layers?: string;
}

/** Writes anew, below `into`, those files of `folder` that name the place of the install. */
function relocate(
  dependencies: Dependencies,
  { folder, into, work, store }: Destination & { folder: string; into: string },
): void {
  for (const path of dependencies.located.filter((path) => path.startsWith(`${folder}/`))) {
    const source = join(dependencies.root, path);
    const copy = join(into, path.slice(folder.length));
    const text = Deno.readTextFileSync(source)
      .replaceAll(dependencies.root, () => work)
      .replaceAll(dependencies.store, () => store);
    makeFolder(dirname(copy));
    remove(copy);
    Deno.writeTextFileSync(copy, text, { mode: Deno.statSync(source).mode ?? undefined });
  }
}

/**
 * Gives a work copy dependencies of its own. They cannot be shared, since test runners write into
 * them. Returns the overlays that the sandbox must mount.
 */
export async function placeDependencies(
  dependencies: Dependencies,
  destination: Destination,
): Promise<Overlay[]> {
  const { work, layers } = destination;
  const overlays: Overlay[] = [];
  for (const [index, folder] of dependencies.folders.entries()) {
    const cached = join(dependencies.root, folder);
    const at = clearWay(work, folder);
    let into = at;
    if (layers && isFolder(cached)) {
      into = makeFolder(join(layers, `${index}`, "upper"));
      const scratch = makeFolder(join(layers, `${index}`, "work"));
      overlays.push({ lower: cached, upper: into, work: scratch, at: makeFolder(at) });
    } else {
      await copyTree(cached, at);
    }
    relocate(dependencies, { ...destination, folder, into });
    for (const path of dependencies.withheld.filter((path) => isInside(path, folder))) {
      const copy = join(into, path.slice(folder.length));
      remove(copy);
      writeText(copy, "");
    }
  }
  return overlays;
}
