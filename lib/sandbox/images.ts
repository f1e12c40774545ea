import { basename } from "@std/path";
import { BlockedError } from "../system/errors.ts";
import { walk } from "../system/files.ts";
import { hashEach, hashValue, sha256 } from "../system/hash.ts";
import { parseLine } from "../system/lines.ts";
import { withLock } from "../system/lock.ts";
import { cachePath } from "../system/places.ts";
import { announce } from "../system/progress.ts";
import { lastLines } from "../system/shell.ts";
import { TextTail } from "../system/output_limit.ts";
import type { Engine } from "./engine.ts";
import { launch } from "./launch.ts";

export interface ImageBuild {
  dockerfile: string;
  /** The folder that COPY reads from. */
  context: string;
  args?: Record<string, string>;
  target?: string;
}

/** An image's name, or how to build it. */
export type ImageSource = string | ImageBuild;

export interface Image {
  /** The digest of its layers and settings, which the engine also takes as its name. */
  id: string;
  /** Where its programs start. */
  workdir: string;
  created: Date;
}

/** How Podman, BuildKit and Docker's older builder each begin a step. */
const BUILD_STEP = /^(\[\d+\/\d+\] )?STEP \d|^#\d+ \[[^\]]*\d+\/\d+\]|^Step \d/;
const LOG_CHARACTERS = 20_000;

/** Null if the engine does not have it. */
export async function findImage(engine: Engine, name: string): Promise<Image | null> {
  const { code, stdout } = await engine.call(["image", "inspect", name]);
  const found = code === 0 ? parseLine(stdout)?.[0] : null;
  if (!found?.Id) return null;
  return {
    id: `sha256:${found.Id.replace(/^sha256:/, "")}`,
    workdir: found.Config?.WorkingDir || "/",
    created: new Date(Math.max(0, Date.parse(found.Created) || 0)),
  };
}

/** Runs the client, and shows the lines that match `shown`. Throws `failure` with its log. */
async function withProgress(
  engine: Engine,
  args: readonly string[],
  { shown, failure }: { shown: RegExp; failure: string },
): Promise<void> {
  const log = new TextTail(LOG_CHARACTERS);
  function onLines(lines: string[]): void {
    log.add(lines);
    for (const line of lines.filter((line) => shown.test(line))) {
      announce(`  ${line.slice(0, 96)}`);
    }
  }
  const code = await launch(engine.command(args), { stdout: onLines, stderr: onLines }).finished;
  if (code !== 0) throw new BlockedError(`${failure}\n${lastLines(log.text, 15)}`);
}

/** The image `name`. If the engine lacks it, `make` runs once, however many processes ask. */
export async function ensureImage(
  engine: Engine,
  name: string,
  make: () => Promise<void>,
): Promise<Image> {
  const makeOnce = async (): Promise<Image | null> => {
    if (await findImage(engine, name) === null) await make();
    return await findImage(engine, name);
  };
  const image = await findImage(engine, name) ??
    await withLock(cachePath("images", `${hashValue(name)}.lock`), makeOnce);
  if (image === null) throw new BlockedError(`${engine.program} does not list ${name}.`);
  return image;
}

function pull(engine: Engine, name: string): Promise<void> {
  announce(`Pulling ${name} with ${engine.program} (once)...`);
  const failure = `${engine.program} cannot pull ${name}. Check its name and the network.`;
  return withProgress(engine, ["pull", name], { shown: /\S/, failure });
}

/** The same for the same Dockerfile and files, wherever they lie. */
function tagOf({ dockerfile, context, args, target }: ImageBuild): string {
  const files = hashEach(context, walk(context, (path) => basename(path) === ".git"));
  const key = hashValue([sha256(Deno.readFileSync(dockerfile)), files, args, target]);
  return `localhost/flowbench-image:${key}`;
}

function build(
  engine: Engine,
  { dockerfile, context, args = {}, target }: ImageBuild,
  { tag, task }: { tag: string; task: string },
): Promise<void> {
  announce(`Building the image of ${task} with ${engine.program} (once)...`);
  const options = [
    ["--force-rm", "--tag", tag, "--file", dockerfile],
    ...Object.entries(args).map(([name, value]) => ["--build-arg", `${name}=${value}`]),
    target ? ["--target", target] : [],
    // Podman's default format drops SHELL, which Dockerfiles rely on.
    engine.isPodman ? ["--format", "docker"] : [],
  ].flat();
  const failure = `the image of ${task} does not build. Check its Dockerfile and the network.`;
  return withProgress(engine, ["build", ...options, context], { shown: BUILD_STEP, failure });
}

/** Pulls or builds a task's image, unless the engine has it. */
export function fetchImage(engine: Engine, source: ImageSource, task: string): Promise<Image> {
  if (typeof source === "string") return ensureImage(engine, source, () => pull(engine, source));
  const tag = tagOf(source);
  return ensureImage(engine, tag, () => build(engine, source, { tag, task }));
}
