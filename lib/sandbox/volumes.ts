import { isFolder } from "../system/files.ts";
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

export function volumeOptions(mounts: readonly Mount[]): string[] {
  return mounts.flatMap(({ from, at, writable }) => [
    "--volume",
    `${from}:${at}${writable ? "" : ":ro"}`,
  ]);
}
