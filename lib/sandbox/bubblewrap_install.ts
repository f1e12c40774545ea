// How a machine gets a bubblewrap that works.
import { join } from "@std/path";
import { cachedFolder, isCached } from "../system/cache.ts";
import { CONDA_INSTALLERS, installFromCondaForge } from "../system/conda.ts";
import { exists, makeFolder, namesIn, readTextIfAny } from "../system/files.ts";
import { tempFolder, which } from "../system/places.ts";
import { announce } from "../system/progress.ts";
import { runTool, trustedShell } from "../system/shell.ts";

async function unpackFromApt(prefix: string): Promise<void> {
  announce("Fetching bubblewrap with apt into the cache (once)...");
  using download = tempFolder();
  const $ = trustedShell({ cwd: download.path });
  if ((await runTool(["apt-get", "download", "bubblewrap"], { cwd: download.path })).code !== 0) {
    // A new machine's lists of packages are empty or stale, and only root may renew those.
    using state = tempFolder();
    makeFolder(join(state.path, "partial"));
    const ownLists = ["-o", `Dir::State::Lists=${state.path}`, "-o", `Dir::Cache=${state.path}`];
    // It fails if any one source does, and the others are enough.
    await runTool(["apt-get", ...ownLists, "update"]);
    await $`apt-get ${ownLists} download bubblewrap`;
  }
  await $`dpkg-deb --extract ${namesIn(download.path)[0]} ${makeFolder(prefix)}`;
  Deno.renameSync(join(prefix, "usr/bin"), join(prefix, "bin"));
}

const SOURCES = [
  { key: "tools/bubblewrap-apt", programs: ["apt-get"], install: unpackFromApt },
  {
    key: "tools/bubblewrap-conda",
    programs: CONDA_INSTALLERS,
    install: (prefix: string) => installFromCondaForge(prefix, "bubblewrap"),
  },
];

/** Brings it into the cache, which takes no root, and gives its path. Null if no source has it. */
export async function fetchBubblewrap(): Promise<string | null> {
  const cached = SOURCES.filter(({ key }) => isCached(key));
  for (const { key, install } of [...cached, ...SOURCES.filter((it) => it.programs.some(which))]) {
    const folder = await cachedFolder(key, (into) => install(join(into, "env"))).catch(() => null);
    if (folder) return join(folder, "env/bin/bwrap");
  }
  return null;
}

const INSTALL_COMMANDS = [
  "apt-get install bubblewrap",
  "dnf install bubblewrap",
  "pacman -S bubblewrap",
  "zypper install bubblewrap",
  "apk add bubblewrap",
];

/** The kernel's settings that keep ordinary users from namespaces. */
const SWITCHES = [
  { name: "kernel.apparmor_restrict_unprivileged_userns", forbids: "1", allows: "0" },
  { name: "kernel.unprivileged_userns_clone", forbids: "0", allows: "1" },
  { name: "user.max_user_namespaces", forbids: "0", allows: "15000" },
];

/** The one command that mends the machine whose files are below `root`. */
export function bubblewrapRemedy(state: "missing" | "failing", root = "/"): string {
  const valueOf = (name: string): string | undefined =>
    readTextIfAny(join(root, "proc/sys", ...name.split(".")))?.trim();
  const install = INSTALL_COMMANDS.find((command) => which(command.split(" ")[0]));
  const toInstall = `Install bubblewrap: \`sudo ${install ?? INSTALL_COMMANDS[0]}\``;
  if (state === "missing") return toInstall;
  const blocking = SWITCHES.find(({ name, forbids }) => valueOf(name) === forbids);
  if (blocking) {
    return `Allow it user namespaces: \`sudo sysctl -w ${blocking.name}=${blocking.allows}\``;
  }
  const isContainer = [".dockerenv", "run/.containerenv"].some((mark) => exists(join(root, mark)));
  return isContainer
    ? "Let this container make namespaces: start it with `docker run --privileged`"
    : `${toInstall}, and allow it user namespaces`;
}
