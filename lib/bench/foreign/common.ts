import { basename, join, relative } from "@std/path";
import { z } from "zod";
import { EMPTY_MARK, emptyFolders } from "../../system/empty_folders.ts";
import { UsageError } from "../../system/errors.ts";
import { exists, isFolder, walk } from "../../system/files.ts";
import { readUserText } from "../../system/user_text.ts";
import { hashEach, hashValue } from "../../system/hash.ts";
import { nearest, unknownName } from "../../system/suggest.ts";
import { errorAt, type Source } from "../source.ts";
import {
  buildTask,
  type Container,
  type FileMap,
  type Shape,
  type Task,
  type Verifier,
} from "../task.ts";
import { taskFileSchema } from "../task_schema.ts";
import { findEntry } from "./folders.ts";

/** These shapes declare no commands, since their agents get a whole shell. It is part of a hash. */
const SHELL_COMMANDS = [
  "bash",
  "sh",
  "./*",
  "python",
  "python3",
  "pytest",
  "node",
  "npm",
  "npx",
  "make",
  "cc",
  "gcc",
  "go",
  "cargo",
  "echo",
  "printf",
  "cp",
  "mv",
  "rm",
  "touch",
  "chmod",
  "sed",
  "awk",
  "sort",
  "uniq",
  "cut",
  "diff",
  "jq",
  "tar",
];

/** Accepts a number in quotes, as the harnesses that these files were written for do. */
export function lenient(schema: z.ZodNumber): z.ZodType<number | undefined> {
  return z.preprocess(
    (value) =>
      typeof value === "string" && /^\s*\d+(\.\d+)?\s*$/.test(value)
        ? Number(value)
        : value ?? undefined,
    schema.optional(),
  );
}

/** Keys that we do not know are ignored, unless they look like a typo for one that we read. */
export function refuseTypos(
  source: Source,
  table: { at: string[]; value: object; known: string[] },
): void {
  for (const key of Object.keys(table.value)) {
    const meant = table.known.includes(key) ? undefined : nearest(key, table.known);
    if (meant && Math.abs(meant.length - key.length) <= 2 && meant[0] === key[0].toLowerCase()) {
      throw errorAt(source, [...table.at, key], unknownName("key", key, table.known));
    }
  }
}

export function requireEntry(folder: string, name: string): string {
  const path = findEntry(folder, name);
  if (path === null) {
    throw new UsageError(`${folder} has no ${name}, which a task of its shape needs. Add it.`);
  }
  return path;
}

/** Each file below `folder`: its path there, to its whole path. */
export function filesIn(
  folder: string | null,
  skip: readonly string[] = [],
): Record<string, string> {
  if (folder === null) return {};
  const isSkipped = (path: string): boolean =>
    [".git", ".DS_Store", "__pycache__"].includes(basename(path)) ||
    skip.includes(path.toLowerCase());
  return Object.fromEntries(walk(folder, isSkipped).map((path) => [path, join(folder, path)]));
}

/** Like `filesIn`, with a marker file for each empty folder. */
export function startingFiles(
  folder: string | null,
  skip: readonly string[] = [],
): Record<string, string> {
  if (folder === null || !isFolder(folder)) return {};
  const marks = emptyFolders(folder).map((path) => [join(path, EMPTY_MARK), join(folder, path)]);
  return { ...filesIn(folder, skip), ...Object.fromEntries(marks) };
}

function refuseHistory(folder: string, { files, script }: Verifier): void {
  const history = join(findEntry(folder, "environment") ?? folder, ".git");
  if (!exists(history) || !/\bgit\s/.test(readUserText(files[script]))) return;
  throw new UsageError(
    `${history}: ${script} uses git, but only the files of an environment are kept, ` +
      "not its history. Judge the files, or remove that folder.",
  );
}

export interface ForeignParts {
  name: string;
  root: string;
  folder: string;
  shape: Shape;
  /** Absent where they come from the container's image. */
  startingFiles?: FileMap;
  /** Variables for the worker. */
  env?: Record<string, string>;
  workAlias?: string;
  offline?: boolean;
  container: Container;
  verifier: Verifier;
  title: string;
  prompt: string;
  solution: string | null;
  caps: Task["caps"];
  verifySeconds: number | undefined;
}

/** A task with one requirement: that its verifier passes. */
export function foreignTask(parts: ForeignParts): Task {
  const { name, root, folder, container, verifier, title, caps, solution } = parts;
  if (!container.whole) refuseHistory(folder, verifier);
  const file = taskFileSchema.parse({
    title,
    caps,
    allow: SHELL_COMMANDS,
    env: parts.env,
    repo: { folder: relative(root, folder) },
    prompt: relative(root, parts.prompt),
    reference: solution && relative(root, solution),
    oracle: { command: `/tests/${verifier.script}`, timeoutSeconds: parts.verifySeconds ?? 600 },
    requirements: [{ id: "R1", title: `${verifier.script} passes` }],
  });
  const task = buildTask(name, file, root);
  const [milestone] = task.milestones;
  // The agent starts in the work copy under its real path, not the one that the prompt names.
  const note = `${container.workdir} stands for your working directory. Use paths relative to it.`;
  const prompt = !container.whole && milestone.prompt.includes(container.workdir)
    ? `${milestone.prompt}\n\n(${note})`
    : milestone.prompt;
  const tests = Object.values(hashEach("/", Object.values(verifier.files)));
  return {
    ...task,
    shape: parts.shape,
    startingFiles: parts.startingFiles,
    keepsEveryFile: true,
    workAlias: parts.workAlias,
    offline: parts.offline,
    container,
    milestones: [{ ...milestone, prompt, oracle: { ...milestone.oracle, verifier } }],
    hashes: {
      ...task.hashes,
      prompt: hashValue([prompt]),
      oracle: hashValue([
        task.hashes.oracle,
        Object.keys(verifier.files),
        tests,
        container.image,
        container.env,
      ]),
    },
  };
}
