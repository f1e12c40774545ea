import { BlockedError } from "../system/errors.ts";
import { hashValue } from "../system/hash.ts";
import { which } from "../system/places.ts";
import { signal, startTimeOf } from "../system/processes.ts";
import { lastLines } from "../system/shell.ts";
import { capture, type Captured } from "./capture.ts";
import type { Launch } from "./launch.ts";
import { none, watchedProcess } from "./none.ts";
import type { Sandbox } from "./sandbox.ts";

const CALL_SECONDS = 120;

/** Like `none`, but it spares the helpers that an engine leaves running for other containers. */
const client: Sandbox = {
  ...none,
  wrap: (program) => ({
    ...watchedProcess(program),
    cleanUp: ({ pid }) => signal(-pid, "SIGKILL"),
  }),
};

/** Several machines and users may share an engine, and a pid means something only to one. */
function namePrefix(): string {
  const pidNamespace = Deno.build.os === "linux" ? Deno.readLinkSync("/proc/self/ns/pid") : "";
  return `flowbench-${hashValue([Deno.hostname(), Deno.uid(), pidNamespace]).slice(0, 8)}-`;
}

/** How the names of the containers begin that this process made. */
function ownerPrefix(pid: number): string {
  return `${namePrefix()}${pid}-${hashValue(startTimeOf(pid)).slice(0, 8)}-`;
}

/** A name that says who made the container, so that it can be removed once they have died. */
export function newContainerName(): string {
  return ownerPrefix(Deno.pid) + crypto.randomUUID().slice(0, 8);
}

/** Docker or Podman, through a client with Docker's command line. */
export class Engine {
  /** Also where `docker` is only another name for it. */
  isPodman = false;
  /** Whether what a container's root writes to a volume belongs to us. */
  mapsRoot = false;

  constructor(readonly program: string) {}

  /** Says why it cannot be used, or gives null. */
  async connect(): Promise<string | null> {
    if (which(this.program) === null) return `${this.program} is not on PATH.`;
    const { code, stdout, output } = await this.call(["info"], 30);
    if (code !== 0) return `${this.program} does not answer: ${lastLines(output, 1)}`;
    this.isPodman = this.program === "podman" || /podman|buildah/i.test(stdout);
    // Podman says so with "true", and Docker with the word alone.
    this.mapsRoot = /rootless(: true)?$/m.test(stdout);
    await this.#removeOrphans();
    return null;
  }

  /** The user inside a container whose files are ours outside. */
  get ourUser(): string {
    return this.mapsRoot ? "0:0" : `${Deno.uid()}:${Deno.gid()}`;
  }

  /** The client gets our environment, which says where the engine is. A container gets none. */
  command(args: readonly string[]): Launch {
    return { argv: [this.program, ...args], cwd: "/", env: Deno.env.toObject(), sandbox: client };
  }

  call(args: readonly string[], seconds = CALL_SECONDS): Promise<Captured> {
    return capture(this.command(args), { seconds });
  }

  /** Like `call`, but a failure throws. */
  async require(args: readonly string[], seconds = CALL_SECONDS): Promise<void> {
    const { code, output } = await this.call(args, seconds);
    if (code === 0) return;
    throw new BlockedError(`\`${this.program} ${args[0]}\` failed:\n${lastLines(output, 3)}`);
  }

  async remove(...names: string[]): Promise<void> {
    await this.call(["rm", "--force", "--volumes", ...names]);
  }

  /** Removes the containers of every flowbench that was killed on this machine. */
  async #removeOrphans(): Promise<void> {
    const prefix = namePrefix();
    const filter = ["--filter", `name=${prefix}`, "--format", "{{.Names}}"];
    const { stdout } = await this.call(["ps", "--all", ...filter]);
    const orphans = stdout.split("\n")
      .filter((name) => name.startsWith(prefix))
      .filter((name) => !name.startsWith(ownerPrefix(parseInt(name.slice(prefix.length)))));
    if (orphans.length > 0) await this.remove(...orphans);
  }
}
