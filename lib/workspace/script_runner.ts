import type { Task } from "../bench/task.ts";
import { capture, type Captured } from "../sandbox/capture.ts";
import { BlockedError } from "../system/errors.ts";
import { tempFolder, which } from "../system/places.ts";
import { announce } from "../system/progress.ts";
import { probeSandbox } from "../sandbox/probe.ts";
import { lastLines } from "../system/shell.ts";

export type Engine = "docker" | "podman";

/** Where a task's scripts run. `user` is whom a container must run as for its files to be ours. */
export type ScriptRunner = { kind: "sandbox" } | {
  kind: Engine;
  image: string;
  user: string | null;
};

/** The engine's client gets our environment, which says where the engine is. A container gets none of it. */
export async function callEngine(
  argv: readonly string[],
  limit: { seconds: number; signal?: AbortSignal },
): Promise<Captured> {
  using tmp = tempFolder();
  return await capture(
    { argv, cwd: tmp.path, env: { ...Deno.env.toObject(), TMPDIR: tmp.path }, access: null },
    limit,
  );
}

async function requireImage(engine: Engine, image: string): Promise<void> {
  if ((await callEngine([engine, "image", "inspect", image], { seconds: 60 })).code === 0) return;
  announce(`Pulling ${image} with ${engine} (once)...`);
  const pulled = await callEngine([engine, "pull", image], { seconds: 1800 });
  if (pulled.code === 0) return;
  throw new BlockedError(
    `${engine} cannot pull ${image}. Check its name and the network.\n${
      lastLines(pulled.output, 3)
    }`,
  );
}

async function findRunner(image: string | null, task: string): Promise<ScriptRunner> {
  for (const kind of ["docker", "podman"] as const) {
    const info = image && which(kind) ? await callEngine([kind, "info"], { seconds: 30 }) : null;
    if (!image || info?.code !== 0) continue;
    await requireImage(kind, image);
    const mapsRoot = kind === "podman" || /rootless|podman|buildah/i.test(info.stdout);
    return { kind, image, user: mapsRoot ? null : `${Deno.uid()}:${Deno.gid()}` };
  }
  const problem = Deno.build.os === "linux"
    ? (await probeSandbox()).problem
    : "only Linux's sandbox can mount one.";
  if (problem !== null) {
    const wayOut = image
      ? "Or start Docker or Podman."
      : "Or name an image in the task, and start Docker or Podman.";
    throw new BlockedError(
      `${task} is verified with its work copy mounted at a fixed path, but ${problem} ${wayOut}`,
    );
  }
  if (image) {
    announce(
      `No Docker or Podman engine answers, so this machine's tools stand in for ${image}, sandboxed.`,
    );
  }
  return { kind: "sandbox" };
}

const runners = new Map<string | null, Promise<ScriptRunner>>();

/** The task's image where an engine answers, else the Linux sandbox. Chosen once, so that a matrix is scored alike. */
export function scriptRunner({ container, name }: Task): Promise<ScriptRunner> {
  const image = container?.image ?? null;
  if (!runners.has(image)) runners.set(image, findRunner(image, name));
  return runners.get(image) as Promise<ScriptRunner>;
}
