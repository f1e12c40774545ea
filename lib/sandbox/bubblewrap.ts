import { exists, isFolder, isInside, realPath } from "../system/files.ts";
import { which } from "../system/places.ts";
import { childOf, signal } from "../system/processes.ts";
import type { Access } from "./access.ts";
import { bubblewrapRemedy, fetchBubblewrap } from "./bubblewrap_install.ts";
import { canaryFault } from "./canary.ts";
import { hasServices, ORDINARY_ID } from "./prelude.ts";
import type { Probe, Program, Sandbox } from "./sandbox.ts";
import { SYSTEM_FOLDERS, toolchainPaths } from "./toolchains.ts";
import { readablePaths, viewOf } from "./view.ts";

/** The arguments that put something at the path `at`. */
interface MountArgs {
  at: string;
  args: string[];
}

function bind(from: string, { at = from, writable = false } = {}): MountArgs {
  return { at, args: [writable ? "--bind" : "--ro-bind", from, at] };
}

function isLink(path: string): boolean {
  return Deno.lstatSync(path).isSymlink;
}

function link(path: string): MountArgs {
  return { at: path, args: ["--symlink", Deno.readLinkSync(path), path] };
}

function mask(path: string): MountArgs {
  return isFolder(path) ? { at: path, args: ["--tmpfs", path] } : bind("/dev/null", { at: path });
}

/** The system's folders and what `access` may read, less what it hides. */
function readOnlyMounts(access: Access): MountArgs[] {
  const system = SYSTEM_FOLDERS.filter(exists);
  const readable = readablePaths(access, [...toolchainPaths(), realPath("/etc/resolv.conf")]);
  const { shown, covered } = viewOf([...system, ...readable], access.hide);
  // On many systems /bin and /lib are links into /usr, where what is hidden gets its cover.
  const links = system.filter(isLink);
  return [
    ...shown.map((path) => links.includes(path) ? link(path) : bind(path)),
    ...covered.filter((path) => !links.some((folder) => isInside(path, folder))).map(mask),
  ];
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

let executable: string | null = null;

async function probe(): Promise<Probe> {
  executable = which("bwrap") ?? await fetchBubblewrap();
  if (executable === null) {
    return { problem: `bwrap is missing. ${bubblewrapRemedy("missing")}`, overlays: false };
  }
  const overlayFault = await canaryFault(bubblewrap, { overlay: true });
  if (overlayFault === null) return { problem: null, overlays: true };
  const fault = await canaryFault(bubblewrap);
  const problem = fault && `bwrap failed: ${fault}. ${bubblewrapRemedy("failing")}`;
  return { problem, overlays: false };
}

/** bwrap would die of SIGINT and take the program with it, so the group inside gets the signal. */
function interrupt(pid: number): void {
  const leader = childOf(pid);
  if (leader !== undefined) signal(-leader, "SIGINT");
}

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
