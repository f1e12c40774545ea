import { basename, dirname, relative } from "@std/path";
import { SYSTEM_FOLDERS } from "../../sandbox/toolchains.ts";
import { UsageError } from "../../system/errors.ts";
import { isInside } from "../../system/files.ts";
import { readUserText } from "../../system/user_text.ts";
import { errorAt } from "../source.ts";
import type { Task } from "../task.ts";
import { filesIn, type ForeignParts, foreignTask, requireEntry, startingFiles } from "./common.ts";
import { readYamlSource } from "./data_files.ts";
import { readDockerfile, refuseUserAndEntrypoint } from "./dockerfile.ts";
import { findEntry } from "./folders.ts";
import { hasNetwork, notGiven, readTaskToml, takenFromHost, type TaskToml } from "./task_toml.ts";

/** The variables that Harbor itself gives a Compose file. Any other comes from the user's shell. */
const SET_BY_HARBOR =
  /^(CONTEXT_DIR|MAIN_IMAGE_NAME|NETWORK_MODE|TEST_DIR|CPUS|MEMORY|(HOST|ENV)_\w+_LOGS_PATH)$/;

/** Refuses a task that has a Compose file, and says what in it we do not give. */
function refuseCompose(path: string): never {
  const source = readYamlSource(path);
  const services = Object(Object(source.value).services);
  const others = Object.keys(services).filter((name) => name !== "main");
  const variables = [...JSON.stringify(services).matchAll(/\$\{(\w+)/g)]
    .map(([, name]) => name)
    .filter((name) => !SET_BY_HARBOR.test(name));
  const needs = [
    others.length > 0 && `more containers (${others.join(", ")})`,
    variables.length > 0 && `variables of this machine (${[...new Set(variables)].join(", ")})`,
  ];
  const need = needs.find(Boolean) || "a container that Compose sets up";
  throw errorAt(source, ["services"], notGiven(need));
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
  const { docker_image, env } = toml.environment;
  const image = docker_image ?? (dockerfile && { dockerfile, context: dirname(dockerfile) });
  if (!image) {
    throw new UsageError(
      `${reason}, which takes a container. Add environment/Dockerfile, or a docker_image.`,
    );
  }
  if (dockerfile) refuseUserAndEntrypoint(dockerfile);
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
        allowsInternet: hasNetwork(toml, "verifier"),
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
    offline: !hasNetwork(toml, "agent"),
    ...typeof files === "string" ? asWholeContainer(written, files) : files,
    verifier: { files: filesIn(tests), script: basename(script), result: "reward" },
  });
}
