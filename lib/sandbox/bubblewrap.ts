import { resolve } from "@std/path";
import type { Access } from "./access.ts";
import { exists, isFolder, realPath } from "../system/files.ts";
import { SYSTEM_FOLDERS, toolchainPaths } from "./toolchains.ts";

interface Mount {
  at: string;
  args: string[];
}

function show(path: string, flag: "--ro-bind" | "--bind" = "--ro-bind"): Mount {
  return { at: path, args: [flag, path, path] };
}

function showSystem(path: string): Mount {
  return Deno.lstatSync(path).isSymlink
    ? { at: path, args: ["--symlink", Deno.readLinkSync(path), path] }
    : show(path);
}

function mask(path: string): Mount {
  return { at: path, args: isFolder(path) ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path] };
}

/** For resolved paths. */
function isUnder(path: string, folders: readonly string[]): boolean {
  return folders.some((folder) => path.startsWith(`${folder}/`));
}

/** The arguments for bwrap, up to the command. `tmp` is shown as /tmp too, since tools write there unasked. */
export function bubblewrapArgs(
  access: Access,
  place: { cwd: string; tmp: string },
): string[] {
  const system = SYSTEM_FOLDERS.filter(exists);
  const hidden = access.hide.map(realPath).filter((path) => exists(path) && !system.includes(path));
  const asked = [...toolchainPaths(), ...access.read, realPath("/etc/resolv.conf")].map((
    path,
  ) => resolve(path));
  const wanted = [...new Set(asked)].filter((path) => exists(path) && !hidden.includes(path));
  // A second mount on a link inside a shown folder would fail.
  const readable = wanted.filter((path) =>
    !isUnder(path, [...system, ...wanted]) || isUnder(path, hidden)
  );
  // Only what would otherwise show is masked, since the arguments themselves can be read from inside.
  const masks = hidden.filter((path) => isUnder(path, [...system, ...readable]));
  const mounts: Mount[] = [
    ...system.map(showSystem),
    { at: "/tmp", args: ["--bind", place.tmp, "/tmp"] },
    ...readable.map((path) => show(path)),
    ...masks.map(mask),
    ...access.write.map((path) => show(path, "--bind")),
    ...(access.mounts ?? []).map(({ from, at, writable }) => ({
      at,
      args: [writable ? "--bind" : "--ro-bind", from, at],
    })),
    ...(access.overlays ?? []).map(({ lower, upper, work, at }) => ({
      at,
      args: ["--overlay-src", lower, "--overlay", upper, work, at],
    })),
  ].sort((a, b) => a.at.length - b.at.length);
  return [
    ...["--proc", "/proc", "--dev", "/dev"],
    ...mounts.flatMap((mount) => mount.args),
    ...["--remount-ro", "/", "--chdir", place.cwd],
    ...[
      "--unshare-pid",
      "--unshare-ipc",
      "--new-session",
      "--die-with-parent",
      "--cap-drop",
      "ALL",
    ],
    ...(access.network ? [] : ["--unshare-net"]),
  ];
}
