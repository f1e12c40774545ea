import { basename, relative } from "@std/path";
import { z } from "zod";
import { UsageError } from "../../system/errors.ts";
import { isInside } from "../../system/files.ts";
import { readUserText } from "../../system/user_text.ts";
import { SYSTEM_FOLDERS } from "../../sandbox/toolchains.ts";
import { checkSources, errorAt } from "../source.ts";
import type { Task } from "../task.ts";
import {
  filesIn,
  foreignTask,
  imageSchema,
  lenient,
  refuseTypos,
  requireEntry,
  startingFiles,
} from "./common.ts";
import { readTomlSource } from "./data_files.ts";
import { type PlainImage, readDockerfile } from "./dockerfile.ts";
import { findEntry } from "./folders.ts";

const variables = z.record(z.string(), z.string()).default({});
const timeout_sec = lenient(z.number().positive());

const tables = {
  agent: z.looseObject({ timeout_sec }),
  verifier: z.looseObject({ timeout_sec, env: variables }),
  environment: z.looseObject({
    docker_image: imageSchema.optional(),
    workdir: z.string().startsWith("/").optional(),
    env: variables,
  }),
};

const taskTomlSchema = z.looseObject({
  task: z.looseObject({ description: z.string().default("") }).prefault({}),
  agent: tables.agent.prefault({ timeout_sec: undefined }),
  verifier: tables.verifier.prefault({ timeout_sec: undefined }),
  environment: tables.environment.prefault({}),
});

function readTaskToml(path: string): z.infer<typeof taskTomlSchema> {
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
  const fromHost = (env: Record<string, string>): boolean =>
    Object.values(env).some((value) => value.includes("${"));
  const needs: [keys: string[], wanted: unknown, what: string][] = [
    [["steps"], toml.steps, "several steps"],
    [["environment", "gpus"], toml.environment.gpus, "a GPU"],
    [["environment", "mcp_servers"], Object(toml.environment.mcp_servers).length, "MCP servers"],
    [["environment", "env"], fromHost(toml.environment.env), "variables of this machine"],
    [["verifier", "env"], fromHost(toml.verifier.env), "variables of this machine"],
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

function readEnvironment(folder: string | null): PlainImage | null {
  const compose = folder && findEntry(folder, "docker-compose.yaml", "docker-compose.yml");
  if (compose) {
    throw new UsageError(`${compose}: flowbench starts no services. Run this task with Harbor.`);
  }
  const dockerfile = folder && findEntry(folder, "Dockerfile");
  return dockerfile ? readDockerfile(dockerfile) : null;
}

const INSTALLER = /(apt(-get)?|apk|dnf|yum|pip3?|python3? -m pip|uv( pip)?|npm)/.source;
const INSTALL = String.raw`${INSTALLER}\s+(-\S+\s+)*(install|add|update|ci)\b`;
const FETCH = /(curl|wget)\s.*https:\/\/(?!localhost|127\.)/.source;
const DOWNLOADS = new RegExp(String.raw`^\s*(sudo\s+)?(${INSTALL}|uvx\s|${FETCH})`);

/** Offline, a download would give every worker a reward of 0, unless `||` handles its failure. */
function refuseDownloads(script: string): void {
  const lines = readUserText(script).split("\n");
  const index = lines.findIndex((line) => DOWNLOADS.test(line) && !line.includes("||"));
  if (index < 0) return;
  const line = lines[index].trim().slice(0, 60);
  throw new UsageError(
    `${script}:${index + 1}: \`${line}\` needs the network, and verifiers run offline. ` +
      "Remove the line, and use an image or a machine that has the tool.",
  );
}

function filesInWorkdir(
  plain: PlainImage,
  workdir: string,
  folder: string,
): Record<string, string> {
  const outside = Object.keys(plain.files).find((path) => !isInside(path, workdir));
  if (outside) {
    throw new UsageError(
      `${folder}: its Dockerfile puts ${outside} outside ${workdir}, the only folder that is kept.`,
    );
  }
  return Object.fromEntries(
    Object.entries(plain.files).map(([path, file]) => [relative(workdir, path), file]),
  );
}

/** A Harbor task whose environment is only files. */
export function readHarborTask(
  folder: string,
  { name, root }: { name: string; root: string },
): Task {
  const toml = readTaskToml(requireEntry(folder, "task.toml"));
  const environment = findEntry(folder, "environment");
  const plain = readEnvironment(environment);
  const workdir = (toml.environment.workdir ?? plain?.workdir ?? "/app").replace(/(?<=.)\/+$/, "");
  if (
    workdir === "/" ||
    [...SYSTEM_FOLDERS, "/tests", "/logs", "/tmp"].some((taken) => isInside(workdir, taken))
  ) {
    throw new UsageError(
      `${folder}: the work copy cannot be mounted at ${workdir}. Use a folder such as /app.`,
    );
  }
  const tests = requireEntry(folder, "tests");
  const script = requireEntry(tests, "test.sh");
  refuseDownloads(script);
  const solution = findEntry(folder, "solution");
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
    startingFiles: plain ? filesInWorkdir(plain, workdir, folder) : startingFiles(environment),
    workAlias: workdir,
    container: {
      image: toml.environment.docker_image ?? plain?.image ?? null,
      workdir,
      env: { ...plain?.env, ...toml.environment.env, ...toml.verifier.env },
    },
    verifier: { files: filesIn(tests), script: basename(script), result: "reward" },
  });
}
