import { dirname, join } from "node:path";
import { after } from "node:test";
import { pickVariables } from "../../lib/system/environment.ts";
import { makeFolder, writeText } from "../../lib/system/files.ts";
import { hashValue } from "../../lib/system/hash.ts";
import { homeFolder, pathEntries, which } from "../../lib/system/places.ts";
import { trustedShell } from "../../lib/system/shell.ts";
import { pinned, scratch } from "./flowbench.ts";
import { writeFiles } from "./tiny_bench.ts";

/** Lets Podman work without systemd or a bridge, as it must inside another container. */
const CONFIG = `[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
netns = "host"
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
`;

const PROGRAMS = [
  ...[
    "sh",
    "bash",
    "env",
    "node",
    "git",
    "grep",
    "sed",
    "find",
    "setpriv",
    "cat",
    "chmod",
    "chown",
    "cp",
  ],
  ...["date", "dd", "id", "ln", "ls", "mkdir", "mktemp", "rm", "sleep", "stat", "tail", "touch"],
];

const folder = writeFiles(scratch("podman"), {
  "containers.conf": CONFIG,
  "bin/docker": "#!/bin/sh\nexit 1\n",
});

/** The variables with which flowbench uses this machine's Podman, and never its Docker. */
export const WITH_PODMAN = {
  CONTAINERS_CONF: join(folder, "containers.conf"),
  PATH: [join(folder, "bin"), ...pathEntries()].join(":"),
  // Rootless Podman keeps its images under the home, which each test replaces.
  XDG_DATA_HOME: join(homeFolder(), ".local/share"),
  ...pickVariables(["XDG_DATA_HOME", "XDG_RUNTIME_DIR"]),
};

const $ = trustedShell({ env: WITH_PODMAN });

export async function podman(...args: string[]): Promise<string[]> {
  return (await $`podman ${args}`).stdout.split("\n").filter(Boolean);
}

async function librariesOf(program: string): Promise<string[]> {
  return (await $`ldd ${program}`).stdout.match(/\/\S+/g) ?? [];
}

async function importBase(name: string): Promise<void> {
  const root = scratch("root");
  const copy = (from: string, to: string) => {
    makeFolder(dirname(join(root, to)));
    Deno.copyFileSync(from, join(root, to));
  };
  for (const program of PROGRAMS) copy(which(program)!, `usr/bin/${program}`);
  // A `command` agent is started by its real path.
  copy(which("sh")!, Deno.realPathSync(which("sh")!));
  const programs = [...PROGRAMS.map((program) => which(program)!), await pinned()];
  const libraries = await Promise.all(programs.map(librariesOf));
  for (const library of new Set(libraries.flat())) copy(library, library);
  Deno.symlinkSync("usr/bin", join(root, "bin"));
  writeText(join(root, "etc/passwd"), "root:x:0:0::/root:/bin/bash\n");
  for (const path of ["root", "tmp", "var/tmp"]) makeFolder(join(root, path));
  await $`tar -C ${root} -cf ${`${root}.tar`} .`;
  await podman("import", "--change", "ENV PATH=/usr/local/bin:/usr/bin", `${root}.tar`, name);
}

/** A small image made of this machine's programs, so that no test pulls one. It is made once. */
export async function baseImage(): Promise<string> {
  const name = `localhost/flowbench-test-base:${hashValue([PROGRAMS, String(importBase)])}`;
  if ((await podman("images", "--quiet", name)).length === 0) await importBase(name);
  return name;
}

/** The containers, running or not, that the flowbench with this pid made. */
export async function containersOf(pid: number, client = podman): Promise<string[]> {
  const names = await client("ps", "--all", "--format", "{{.Names}}");
  return names.filter((name) => RegExp(`^flowbench-\\w+-${pid}-`).test(name));
}

/**
 * The first lines of a Dockerfile on the base image. All images that descend from it are removed
 * when the test file ends.
 */
export async function fromBase(): Promise<string> {
  return `FROM ${await baseImage()}\nLABEL ${LABEL}\n`;
}

const LABEL = `flowbench-test=${crypto.randomUUID()}`;

after(async () => {
  if (which("podman") === null) return;
  const made = await podman("images", "--quiet", "--filter", `label=${LABEL}`);
  if (made.length > 0) await podman("rmi", "--force", "--ignore", ...new Set(made));
});
