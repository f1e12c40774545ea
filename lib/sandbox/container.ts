import { dirname, join, relative } from "@std/path";
import { exists, isFolder, isInside, makeFolder, realPath } from "../system/files.ts";
import { tempFolder } from "../system/places.ts";
import { signal } from "../system/processes.ts";
import { shellQuote } from "../system/text.ts";
import type { Access, Mount } from "./access.ts";
import { Engine, newContainerName } from "./engine.ts";
import { basicEnvironment, machineVariables } from "./environment.ts";
import { fetchImage } from "./images.ts";
import { hasServices } from "./prelude.ts";
import type { Exit, Program, Sandbox, WrappedCommand } from "./sandbox.ts";
import { readablePaths, viewOf } from "./view.ts";

/** The image's own PATH takes the place of this machine's. */
function exportLine([name, value]: [string, string]): string {
  const ourPath = (): string => basicEnvironment({ home: "", tmp: "" }).PATH;
  const parts = name === "PATH" ? value.split(ourPath()) : [value];
  return `export ${name}=${parts.map(shellQuote).join('"$PATH"')}`;
}

/** We, where the container's root is someone else, and the folders of ours that it writes to. */
interface Owner {
  /** As `uid:gid`. */
  user: string;
  folders: readonly string[];
}

/** What lets a container's root and us work in the same folders. They lie in a private one. */
function shareWith({ user, folders }: Owner, { cwd, env }: Program): string[] {
  const homes = folders.filter((folder) => folder !== cwd && folder !== env.TMPDIR).map(shellQuote);
  if (homes.length === 0) return [];
  return [
    // The work copy is ours. Older versions of git go by SUDO_UID alone.
    "export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=safe.directory GIT_CONFIG_VALUE_0='*'",
    `export SUDO_UID=${parseInt(user)}`,
    // We took it back after the last turn, and a CLI refuses a temp folder that is not its own.
    'chown -hR 0:0 "$TMPDIR"',
    // We read a CLI's logs and renew its login while it works.
    `(while sleep 0.5; do chmod -R a+rwX ${homes.join(" ")}; done) </dev/null >/dev/null 2>&1 &`,
  ];
}

/**
 * The shell script that is a container's first process. The variables are in it since they hold
 * credentials: as options, they would show in `ps` and be stored by the engine.
 */
function startScript(program: Program, owner: Owner | null): string {
  const { argv, cwd, env } = program;
  const ofThisMachine = machineVariables();
  const variables = Object.entries(env)
    .filter(([name, value]) => /^[A-Za-z_]\w*$/.test(name) && ofThisMachine[name] !== value);
  return [
    `cd ${shellQuote(cwd)} || exit 126`,
    ...variables.map(exportLine),
    ...owner ? shareWith(owner, program) : [],
    // Not `exec`: a first process gets no signal that it has no handler for, and must reap orphans.
    argv.map(shellQuote).join(" "),
    "exit $?",
    "",
  ].join("\n");
}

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
function mountsFor(access: Access, empty: string): Mount[] {
  const all = [
    ...readOnlyMounts(access, empty),
    ...access.write.map((path) => ({ from: path, at: path, writable: true })),
    ...access.mounts ?? [],
  ];
  return [...new Map(all.map((mount) => [mount.at, mount])).values()];
}

/** Where one mount lies in another. The engine would make these as root, and we could not remove them. */
function makeMountPoints(mounts: readonly Mount[]): void {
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

function volumeOptions(mounts: readonly Mount[]): string[] {
  return mounts.flatMap(({ from, at, writable }) => [
    "--volume",
    `${from}:${at}${writable ? "" : ":ro"}`,
  ]);
}

/** How `run` ends if the engine failed. The program inside may end so too. */
const ENGINE_FAILED = 125;
const START_FOLDER = "/.flowbench";
/** What root needs to start a service as another user, and to clear its data. */
const TO_START_SERVICES = ["SETUID", "SETGID", "CHOWN", "FOWNER", "DAC_OVERRIDE"];

/**
 * Runs its arguments beside a watcher, which removes the container $0 once flowbench has died.
 * A container outlives its client, and the worker in it would go on spending.
 */
const WATCHDOG = '(trap "" INT; while kill -0 $PPID; do sleep 1; done; ' +
  '"$1" rm --force --volumes "$0"; kill -9 0) </dev/null >/dev/null 2>&1 & exec "$@"';

/** How programs run in a container. */
export interface ContainerOptions {
  /** By default, `Access.image`. */
  image?: string;
  /**
   * `user`: as in bubblewrap, with no privilege and TMPDIR at /tmp.
   * `root`: as the owner of the container, who may install packages.
   * By default, as the image says.
   */
  as?: "user" | "root";
  /** Gives a program with the network the engine's default one, and not this machine's. */
  ownNetwork?: boolean;
}

/** One container: its name, and the folder from which it reads what to start. */
export class Container implements Disposable {
  readonly name = newContainerName();
  #folder = tempFolder();
  #start = makeFolder(join(this.#folder.path, "start"));
  #empty = makeFolder(join(this.#folder.path, "empty"));

  constructor(readonly engine: Engine, readonly options: ContainerOptions) {}

  /** The arguments of `run` that make this container. */
  runArgs({ env }: Program, access: Access): string[] {
    const { engine, options } = this;
    const tmp: Mount[] = options.as === "user"
      ? [{ from: env.TMPDIR, at: "/tmp", writable: true }]
      : [];
    // It lies in a private folder, so only the services gain by this.
    if (this.#changesUser(access)) Deno.chmodSync(env.TMPDIR, 0o1777);
    const start = { from: this.#start, at: START_FOLDER, writable: false };
    const mounts = [start, ...tmp, ...mountsFor(access, this.#empty)];
    makeMountPoints(mounts);
    return [
      ["--name", this.name, "--interactive", "--pull", "never", "--log-driver", "none"],
      ["--stop-signal", "SIGKILL"],
      // SELinux would keep the container from reading its volumes.
      ["--security-opt", "label=disable"],
      engine.isPodman ? ["--http-proxy=false"] : [],
      this.#networkOptions(access),
      this.#userOptions(access),
      volumeOptions(mounts),
      ["--entrypoint", "/bin/sh", this.#image(access), `${START_FOLDER}/start.sh`],
    ].flat();
  }

  /** The client's command `args`, which starts `program` in this container. */
  command(args: readonly string[], program: Program, access: Access): WrappedCommand {
    const { engine, name } = this;
    const isStranger = this.options.as === "root" && engine.ourUser !== "0:0";
    const owner = isStranger ? { user: engine.ourUser, folders: access.write } : null;
    Deno.writeTextFileSync(join(this.#start, "start.sh"), startScript(program, owner));
    Deno.chmodSync(this.#start, 0o755);
    Deno.chmodSync(join(this.#start, "start.sh"), 0o644);
    const { argv, cwd, env } = engine.command(args);
    return {
      argv: ["/bin/sh", "-c", WATCHDOG, name, ...argv],
      cwd,
      env,
      // The client would pass a signal on to the first process alone.
      interrupt: () => void engine.call(["exec", name, "/bin/sh", "-c", "kill -INT -1"]),
    };
  }

  /** Gives us the files that others wrote to the volumes, which we could else not read or remove. */
  async handBack(access: Access): Promise<void> {
    const written = mountsFor(access, this.#empty).filter(({ writable }) => writable);
    const mayChown = this.options.as === "root" || this.#changesUser(access);
    if (!mayChown || written.length === 0) return;
    await this.engine.call([
      ...["run", "--rm", "--name", newContainerName(), "--network", "none", "--user", "0:0"],
      ...["--security-opt", "label=disable", ...volumeOptions(written)],
      ...["--entrypoint", "chown", this.#image(access), "-hR", this.engine.ourUser],
      ...written.map(({ at }) => at),
    ]);
  }

  [Symbol.dispose](): void {
    this.#folder[Symbol.dispose]();
  }

  #image(access: Access): string {
    const image = this.options.image ?? access.image;
    if (image === undefined) throw new Error(`${this.engine.program} was given no image`);
    return image;
  }

  #networkOptions({ network }: Access): string[] {
    if (!network) return ["--network", "none"];
    return this.options.ownNetwork ? [] : ["--network", "host"];
  }

  /** Whether the program is root inside, and so must start its services as someone else. */
  #changesUser(access: Access): boolean {
    return this.options.as === "user" && this.engine.ourUser === "0:0" && hasServices(access);
  }

  #userOptions(access: Access): string[] {
    const { ourUser, mapsRoot } = this.engine;
    if (this.options.as === "root") return ["--user", "0:0"];
    if (this.options.as === "user") {
      const kept = this.#changesUser(access) ? TO_START_SERVICES : [];
      return [
        ["--user", ourUser, "--security-opt", "no-new-privileges", "--cap-drop", "ALL"],
        ...kept.map((capability) => ["--cap-add", capability]),
      ].flat();
    }
    return mapsRoot ? [] : ["--user", ourUser, "--env", "HOME=/tmp"];
  }
}

function failedToStart({ code, output }: { code: number; output: string }): boolean {
  return code === ENGINE_FAILED && /^(docker|Error)\b/m.test(output);
}

export interface ContainerSandbox extends Sandbox {
  engine: Engine;
}

/** Runs each program in a new container, where only what is mounted shows of this machine. */
export function containersOf(engine: Engine, options: ContainerOptions = {}): ContainerSandbox {
  function wrap(program: Program, access: Access): WrappedCommand {
    const container = new Container(engine, options);
    async function cleanUp({ pid, killed }: Exit): Promise<void> {
      using _removed = container;
      // Killing the client leaves the container running.
      if (killed) await engine.remove(container.name);
      signal(-pid, "SIGKILL");
      await container.handBack(access);
    }
    const args = ["run", "--rm", ...container.runArgs(program, access)];
    return { ...container.command(args, program, access), cleanUp };
  }

  return {
    name: engine.program,
    engine,
    enforces: true,
    mounts: true,
    ownLoopback: true,
    probe: async () => ({ problem: await engine.connect(), overlays: false }),
    async fetchImage(image): Promise<void> {
      await fetchImage(engine, image, image);
    },
    failedToStart,
    wrap,
  };
}

/** `program` is a client with Docker's command line. */
export function container(program: string): ContainerSandbox {
  return containersOf(new Engine(program));
}
