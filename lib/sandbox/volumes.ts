import { dirname, join, relative } from "@std/path";
import { exists, isFolder, isInside, makeFolder, realPath } from "../system/files.ts";
import type { Access, Mount } from "./access.ts";
import { readablePaths, viewOf } from "./view.ts";

/** An image has its own programs and libraries, which this machine's must not cover. */
const IMAGE_OWN = /^(\/usr(\/local)?)?(\/(s?bin|lib\d*|libexec|include))?$|^(\/usr)?\/s?bin\//;

/** What `access` may read, less what it hides. `empty` is a folder to cover others with. */
function readOnlyMounts(access: Access, empty: string): Mount[] {
  const readable = readablePaths(access, []).filter((path) => !IMAGE_OWN.test(path));
  const { shown, covered } = viewOf(readable, access.hide);
  return [
    ...shown.map((path) => ({ from: path, at: path, writable: false })),
    ...covered.map((at) => ({ from: isFolder(at) ? empty : "/dev/null", at, writable: false })),
  ];
}

/** All that a container is shown of this machine. Of two mounts at one path, the later counts. */
export function mountsFor(access: Access, empty: string): Mount[] {
  const all = [
    ...readOnlyMounts(access, empty),
    ...access.write.map((path) => ({ from: path, at: path, writable: true })),
    ...access.mounts ?? [],
  ];
  return [...new Map(all.map((mount) => [mount.at, mount])).values()];
}

/** Where one mount lies in another. The engine would make these as root, and we could not remove them. */
export function makeMountPoints(mounts: readonly Mount[]): void {
  for (const { from, at } of mounts) {
    const [outer] = mounts.filter((other) => other.at !== at && isInside(at, other.at))
      .sort((a, b) => b.at.length - a.at.length);
    if (!outer?.writable) continue;
    const point = join(outer.from, relative(outer.at, at));
    // Earlier code in the sandbox may have left a link on the way.
    if (exists(point) || !isInside(realPath(point), realPath(outer.from))) continue;
    makeFolder(isFolder(from) ? point : dirname(point));
    if (!isFolder(from)) Deno.writeTextFileSync(point, "", { createNew: true });
  }
}

export function volumeOptions(mounts: readonly Mount[]): string[] {
  return mounts.flatMap(({ from, at, writable }) => [
    "--volume",
    `${from}:${at}${writable ? "" : ":ro"}`,
  ]);
}
