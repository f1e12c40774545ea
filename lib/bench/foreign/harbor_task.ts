import { basename, dirname, relative } from "@std/path";
import { z } from "zod";
import { UsageError } from "../../system/errors.ts";
import { isInside } from "../../system/files.ts";
import { readUserText } from "../../system/user_text.ts";
import { SYSTEM_FOLDERS } from "../../sandbox/toolchains.ts";
import { checkSources, errorAt } from "../source.ts";
import type { Task } from "../task.ts";
import {
  filesIn,
  type ForeignParts,
  foreignTask,
  lenient,
  refuseTypos,
  requireEntry,
  startingFiles,
} from "./common.ts";
import { readTomlSource } from "./data_files.ts";
import { readDockerfile } from "./dockerfile.ts";
import { findEntry } from "./folders.ts";
import { imageName } from "../image.ts";
import { refuseCompose } from "./compose.ts";

const variables = z.record(z.string(), z.string()).default({});
const timeout_sec = lenient(z.number().positive());

const tables = {
  agent: z.looseObject({ timeout_sec }),
  verifier: z.looseObject({ timeout_sec, env: variables }),
  environment: z.looseObject({
    docker_image: imageName.optional(),
    workdir: z.string().startsWith("/").optional(),
    env: variables,
  }),
};

type TaskToml = z.infer<typeof taskTomlSchema>;

const taskTomlSchema = z.looseObject({
  task: z.looseObject({ description: z.string().default("") }).prefault({}),
  agent: tables.agent.prefault({ timeout_sec: undefined }),
  verifier: tables.verifier.prefault({ timeout_sec: undefined }),
  environment: tables.environment.prefault({}),
  solution: z.looseObject({ env: variables }).prefault({}),
});

/** The names of those variables that Harbor would fill in from the user's shell. */
function takenFromHost(env: Record<string, string>): string {
  return Object.keys(env).filter((name) => env[name].includes("${")).join(", ");
}

function readTaskToml(path: string): TaskToml {
  const source = readTomlSource(path);
  const toml = checkSources([source], taskTomlSchema);
  refuseTypos(source, { at: [], value: toml, known: Object.keys(tables) });
  for (const key of ["agent", "verifier", "environment"] as const) {
    refuseTypos(source, {
      at: [key],
      value: toml[key],
      known: Object.keys(tables[key].shape).filter((k) => k !== "env"),
    });
  }
  const environmentTakes = takenFromHost(toml.environment.env);
  const verifierTakes = takenFromHost(toml.verifier.env);
  const needs: [keys: string[], wanted: unknown, what: string][] = [
    [["steps"], toml.steps, "several steps"],
    [["environment", "gpus"], toml.environment.gpus, "a GPU"],
    [["environment", "mcp_servers"], Object(toml.environment.mcp_servers).length, "MCP servers"],
    [["environment", "env"], environmentTakes, `variables of this machine (${environmentTakes})`],
    [["verifier", "env"], verifierTakes, `variables of this machine (${verifierTakes})`],
    [
      ["verifier", "environment"],
      toml.verifier.environment,
      "a container of its own for the verifier",
    ],
  ];
  const [keys, , what] = needs.find(([, wanted]) => wanted) ?? [];
  if (keys) {
    throw errorAt(
      source,
      keys,
      `the task needs ${what}, which flowbench does not give. Run it with Harbor.`,
    );
  }
  return toml;
}

const INSTALLER = /(apt(-get)?|apk|dnf|yum|pip3?|python3? -m pip|uv( pip)?|npm)/.source;
const INSTALL = String.raw`${INSTALLER}\s+(-\S+\s+)*(install|add|update|ci)\b`;
const FETCH = /(curl|wget)\s.*https:\/\/(?!localhost|127\.)/.source;
const DOWNLOADS = new RegExp(String.raw`^\s*(sudo\s+)?(${INSTALL}|uvx\s|${FETCH})`);

/** Where a script first needs the network, unless `||` handles the failure. Null if it does not. */
function firstDownload(script: string): string | null {
  const lines = readUserText(script).split("\n");
  const index = lines.findIndex((line) => DOWNLOADS.test(line) && !line.includes("||"));
  return index < 0 ? null : `${script}:${index + 1}: \`${lines[index].trim().slice(0, 60)}\``;
}

type Environment = Pick<ForeignParts, "container" | "startingFiles" | "workAlias" | "env">;

/** The parts of a task that say what it runs in. */
interface Written {
  toml: TaskToml;
  /** Its environment/. */
  folder: string | null;
  dockerfile: string | null;
  /** Its test.sh. */
  script: string;
}

const NO_MOUNT_AT = [...SYSTEM_FOLDERS, "/tests", "/logs", "/tmp"];

function withoutEndSlash(path: string): string {
  return path.replace(/(?<=.)\/+$/, "");
}

/** Such a task needs no engine. For any other, it gives what the task needs a container for. */
function asFiles({ toml, folder, dockerfile, script }: Written): Environment | string {
  const plain = dockerfile === null ? undefined : readDockerfile(dockerfile);
  if (plain === null) return `${dockerfile} needs a build`;
  const workdir = withoutEndSlash(toml.environment.workdir ?? plain?.workdir ?? "/app");
  if (workdir === "/" || NO_MOUNT_AT.some((taken) => isInside(workdir, taken))) {
    return `${folder}: the work copy cannot be mounted at ${workdir}`;
  }
  const download = firstDownload(script);
  if (download) return `${download} needs the network`;
  const copied = Object.entries(plain?.files ?? {});
  const outside = copied.find(([path]) => !isInside(path, workdir));
  if (outside) return `${dockerfile} puts ${outside[0]} outside ${workdir}`;
  return {
    startingFiles: plain
      ? Object.fromEntries(copied.map(([path, file]) => [relative(workdir, path), file]))
      : startingFiles(folder),
    workAlias: workdir,
    container: {
      image: toml.environment.docker_image ?? plain?.image ?? null,
      workdir,
      env: { ...plain?.env, ...toml.environment.env, ...toml.verifier.env },
    },
  };
}

/** `reason` says why files are not enough. */
function asWholeContainer({ toml, dockerfile }: Written, reason: string): Environment {
  const { docker_image, env, allow_internet } = toml.environment;
  const image = docker_image ?? (dockerfile && { dockerfile, context: dirname(dockerfile) });
  if (!image) {
    throw new UsageError(
      `${reason}, which takes a container. Add environment/Dockerfile, or a docker_image.`,
    );
  }
  const workdir = toml.environment.workdir && withoutEndSlash(toml.environment.workdir);
  return {
    env,
    container: {
      image: null,
      workdir: workdir ?? "/",
      env: { ...env, ...toml.verifier.env },
      whole: {
        image,
        workdir,
        allowsInternet: allow_internet !== false,
        solutionEnv: toml.solution.env,
      },
    },
  };
}

export function readHarborTask(
  folder: string,
  { name, root }: { name: string; root: string },
): Task {
  const toml = readTaskToml(requireEntry(folder, "task.toml"));
  const environment = findEntry(folder, "environment");
  const compose = environment &&
    findEntry(environment, "docker-compose.yaml", "docker-compose.yml");
  if (compose) refuseCompose(compose);
  const tests = requireEntry(folder, "tests");
  const script = requireEntry(tests, "test.sh");
  const dockerfile = environment && findEntry(environment, "Dockerfile");
  const written = { toml, folder: environment, dockerfile, script };
  const files = asFiles(written);
  // A solution that needs the user's variables would fail without them.
  const canSolve = typeof files !== "string" || !takenFromHost(toml.solution.env);
  const solution = canSolve ? findEntry(folder, "solution") : null;
  return foreignTask({
    name,
    root,
    folder,
    title: toml.task.description,
    prompt: requireEntry(folder, "instruction.md"),
    solution: solution && findEntry(solution, "solve.sh") && solution,
    caps: toml.agent.timeout_sec ? { timeoutMinutes: toml.agent.timeout_sec / 60 } : {},
    verifySeconds: toml.verifier.timeout_sec,
    shape: "harbor",
    ...typeof files === "string" ? asWholeContainer(written, files) : files,
    verifier: { files: filesIn(tests), script: basename(script), result: "reward" },
  });
}
