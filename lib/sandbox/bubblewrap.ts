import { resolve } from "@std/path";
import { exists, isFolder, realPath } from "../system/files.ts";
import { which } from "../system/places.ts";
import { childOf, signal } from "../system/processes.ts";
import type { Access } from "./access.ts";
import { canaryFault } from "./canary.ts";
import { hasServices } from "./prelude.ts";
import type { Probe, Program, Sandbox } from "./sandbox.ts";
import { ORDINARY_ID } from "./services.ts";
import { SYSTEM_FOLDERS, toolchainPaths } from "./toolchains.ts";

const REMEDY = "Install bubblewrap (`apt install bubblewrap`, `dnf install bubblewrap`) " +
  "and allow it unprivileged user namespaces.";

/** The arguments that put something at the path `at`. */
interface MountArgs {
  at: string;
  args: string[];
}

function bind(from: string, { at = from, writable = false } = {}): MountArgs {
  return { at, args: [writable ? "--bind" : "--ro-bind", from, at] };
}

/** On many systems /bin and /lib are links into /usr. */
function bindOrLink(path: string): MountArgs {
  if (!Deno.lstatSync(path).isSymlink) return bind(path);
  return { at: path, args: ["--symlink", Deno.readLinkSync(path), path] };
}

function mask(path: string): MountArgs {
  return isFolder(path) ? { at: path, args: ["--tmpfs", path] } : bind("/dev/null", { at: path });
}

/** For resolved paths. A folder is not below itself. */
function isBelow(path: string, folders: readonly string[]): boolean {
  return folders.some((folder) => path.startsWith(`${folder}/`));
}

/** The system's folders and what `access` may read, less what it hides. */
function readOnlyMounts(access: Access): MountArgs[] {
  const system = SYSTEM_FOLDERS.filter(exists);
  const hidden = access.hide.map(realPath).filter((path) => exists(path) && !system.includes(path));
  const asked = [...toolchainPaths(), ...access.read, realPath("/etc/resolv.conf")];
  const wanted = [...new Set(asked.map((path) => resolve(path)))]
    .filter((path) => exists(path) && !hidden.includes(path));
  // What shows already is not mounted again: that would fail on a link.
  const showsAlready = (path: string): boolean =>
    isBelow(path, [...system, ...wanted]) && !isBelow(path, hidden);
  const readable = wanted.filter((path) => !showsAlready(path));
  // The arguments can be read from inside, so they name a hidden path only if it would show.
  const masked = hidden.filter((path) => isBelow(path, [...system, ...readable]));
  return [...system.map(bindOrLink), ...readable.map((path) => bind(path)), ...masked.map(mask)];
}

/** With no capabilities a service could not stop being root, so all inside become another user. */
function userArgs(access: Access): string[] {
  if (Deno.uid() !== 0 || !hasServices(access)) return [];
  return ["--unshare-user", "--uid", `${ORDINARY_ID}`, "--gid", `${ORDINARY_ID}`];
}

function bubblewrapArgs({ cwd, env }: Program, access: Access): string[] {
  const { write, mounts = [], overlays = [] } = access;
  const all: MountArgs[] = [
    // Tools write to /tmp whatever TMPDIR says.
    bind(env.TMPDIR, { at: "/tmp", writable: true }),
    ...readOnlyMounts(access),
    ...write.map((path) => bind(path, { writable: true })),
    ...mounts.map((mount) => bind(mount.from, mount)),
    ...overlays.map(({ lower, upper, work, at }) => ({
      at,
      args: ["--overlay-src", lower, "--overlay", upper, work, at],
    })),
  ];
  // A later mount covers an earlier one, so deeper paths go last.
  all.sort((a, b) => a.at.length - b.at.length);
  return [
    ["--proc", "/proc"],
    ["--dev", "/dev"],
    ...all.map((mount) => mount.args),
    ["--remount-ro", "/"],
    ["--chdir", cwd],
    ["--unshare-pid", "--unshare-ipc", "--new-session", "--die-with-parent"],
    ["--cap-drop", "ALL"],
    userArgs(access),
    access.network ? [] : ["--unshare-net"],
  ].flat();
}

async function probe(): Promise<Probe> {
  if (which("bwrap") === null) return { problem: `bwrap is missing. ${REMEDY}`, overlays: false };
  const overlayFault = await canaryFault(bubblewrap, { overlay: true });
  if (overlayFault === null) return { problem: null, overlays: true };
  const fault = await canaryFault(bubblewrap);
  return { problem: fault && `bwrap failed: ${fault}. ${REMEDY}`, overlays: false };
}

/** bwrap would die of SIGINT and take the program with it, so the group inside gets the signal. */
function interrupt(pid: number): void {
  const leader = childOf(pid);
  if (leader !== undefined) signal(-leader, "SIGINT");
}

let executable: string | undefined;

/** Linux namespaces. All that runs inside ends with bwrap, so there is nothing to clean up. */
export const bubblewrap: Sandbox = {
  name: "bubblewrap",
  system: "linux",
  enforces: true,
  mounts: true,
  ownLoopback: true,
  errorPrefix: "bwrap: ",
  probe,
  wrap(program, access) {
    executable ??= which("bwrap") ?? "bwrap";
    return {
      argv: [executable, ...bubblewrapArgs(program, access), ...program.argv],
      // The program's own folder may exist only inside.
      cwd: "/",
      env: { ...program.env, PWD: program.cwd },
      interrupt,
    };
  },
};
