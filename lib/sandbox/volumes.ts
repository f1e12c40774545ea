import { resolve } from "@std/path";
import { exists, isFolder, isInside, realPath } from "../system/files.ts";
import type { Access, Mount } from "./access.ts";

/** An image has its own programs and libraries, which this machine's must not cover. */
const IMAGE_OWN = /^(\/usr(\/local)?)?(\/(s?bin|lib\d*|libexec|include))?$|^(\/usr)?\/s?bin\//;

function isBelow(path: string, folders: readonly string[]): boolean {
  return folders.some((folder) => path !== folder && isInside(path, folder));
}

/** What `access` may read, less what it hides. `empty` is a folder to cover others with. */
function readOnlyMounts(access: Access, empty: string): Mount[] {
  const hidden = access.hide.map(realPath).filter(exists);
  const wanted = [...new Set(access.read.map((path) => resolve(path)))]
    .filter((path) => exists(path) && !hidden.includes(path) && !IMAGE_OWN.test(path));
  // What shows already is not mounted again: that would fail on a link.
  const showsAlready = (path: string): boolean =>
    wanted.some((folder) =>
      isBelow(path, [folder]) &&
      !hidden.some((cover) => isBelow(cover, [folder]) && isBelow(path, [cover]))
    );
  const readable = wanted.filter((path) => !showsAlready(path));
  const covers = hidden.filter((path) => isBelow(path, readable));
  return [
    ...readable.map((path) => ({ from: path, at: path, writable: false })),
    ...covers.map((at) => ({ from: isFolder(at) ? empty : "/dev/null", at, writable: false })),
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

export function volumeOptions(mounts: readonly Mount[]): string[] {
  return mounts.flatMap(({ from, at, writable }) => [
    "--volume",
    `${from}:${at}${writable ? "" : ":ro"}`,
  ]);
}
