import type { Environment } from "../system/environment.ts";
import { BlockedError } from "../system/errors.ts";
import { tempFolder, which } from "../system/places.ts";
import { announce } from "../system/progress.ts";
import { lastLines } from "../system/shell.ts";
import type { Access, Mount } from "./access.ts";
import { capture, type Captured } from "./capture.ts";
import { none, watchedProcess } from "./none.ts";
import type { Exit, Probe, Program, Sandbox, WrappedCommand } from "./sandbox.ts";

const PULL_SECONDS = 1800;
/** How `run` ends if the engine failed. The program inside may end so too. */
const ENGINE_FAILED = 125;

/** The client gets our environment, which says where the engine is. A container gets none of it. */
function clientEnvironment(tmp: string): Environment {
  return { ...Deno.env.toObject(), TMPDIR: tmp };
}

async function callEngine(argv: readonly string[], seconds = 60): Promise<Captured> {
  using tmp = tempFolder();
  const env = clientEnvironment(tmp.path);
  return await capture({ argv, cwd: tmp.path, env, sandbox: none }, { seconds });
}

async function fetchImage(engine: string, image: string): Promise<void> {
  const inspected = await callEngine([engine, "image", "inspect", image]);
  if (inspected.code === 0) return;
  announce(`Pulling ${image} with ${engine} (once)...`);
  const pulled = await callEngine([engine, "pull", image], PULL_SECONDS);
  if (pulled.code === 0) return;
  const cause = lastLines(pulled.output, 3);
  throw new BlockedError(
    `${engine} cannot pull ${image}. Check its name and the network.\n${cause}`,
  );
}

function volumes(access: Access): string[] {
  const mounts: Mount[] = [
    ...access.mounts ?? [],
    ...access.write.map((path) => ({ from: path, at: path, writable: true })),
    ...access.read.map((path) => ({ from: path, at: path, writable: false })),
  ];
  return mounts.map(({ from, at, writable }) => `${from}:${at}${writable ? "" : ":ro"}`);
}

function runOptions({ cwd, env }: Program, access: Access, user: string | null): string[] {
  return [
    ["--rm", "--interactive"],
    access.network ? [] : ["--network", "none"],
    // SELinux would keep the container from reading its volumes.
    ["--security-opt", "label=disable"],
    user ? ["--user", user, "--env", "HOME=/tmp"] : [],
    ...volumes(access).map((volume) => ["--volume", volume]),
    ...Object.entries(env).map(([name, value]) => ["--env", `${name}=${value}`]),
    ["--workdir", cwd],
  ].flat();
}

function failedToStart({ code, output }: { code: number; output: string }): boolean {
  return code === ENGINE_FAILED && /^(docker|Error)\b/m.test(output);
}

/**
 * Runs programs in `Access.image`, where nothing of this machine shows unless it is mounted.
 * `engine` is a client with Docker's command line.
 */
export function container(engine: string): Sandbox {
  /** Whom to run as for the container's files to be ours. Null if its root is mapped to us. */
  let user: string | null = null;

  async function probe(): Promise<Probe> {
    const info = which(engine) ? await callEngine([engine, "info"], 30) : null;
    if (info?.code !== 0) return { problem: `${engine} does not answer.`, overlays: false };
    const mapsRoot = engine === "podman" || /rootless|podman|buildah/i.test(info.stdout);
    user = mapsRoot ? null : `${Deno.uid()}:${Deno.gid()}`;
    return { problem: null, overlays: false };
  }

  function wrap(program: Program, access: Access): WrappedCommand {
    const { image } = access;
    if (image === undefined) throw new Error(`${engine} needs an image to run ${program.argv[0]}`);
    const name = `flowbench-${crypto.randomUUID()}`;
    const [entrypoint, ...args] = program.argv;
    const options = [...runOptions(program, access, user), "--entrypoint", entrypoint];
    const tmp = tempFolder();
    const client = watchedProcess({
      argv: [engine, "run", "--name", name, ...options, image, ...args],
      cwd: tmp.path,
      env: clientEnvironment(tmp.path),
    });
    async function cleanUp(exit: Exit): Promise<void> {
      using _removed = tmp;
      await client.cleanUp(exit);
      // Killing the client leaves the container running.
      if (exit.killed) await callEngine([engine, "rm", "--force", name]);
    }
    return { ...client, cleanUp };
  }

  return {
    name: engine,
    enforces: true,
    mounts: true,
    ownLoopback: true,
    probe,
    fetchImage: (image) => fetchImage(engine, image),
    failedToStart,
    wrap,
  };
}
