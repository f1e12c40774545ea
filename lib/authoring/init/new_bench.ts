import { basename, join } from "@std/path";
import { z } from "zod";
import { BENCH_FILE, benchFiles, benchFileSchema } from "../../bench/bench.ts";
import { configsFileSchema } from "../../bench/config_schema.ts";
import { embeddedBenchRoot } from "../../bench/embedded.ts";
import { packManifestSchema } from "../../bench/pack_schema.ts";
import { userSettingsSchema } from "../../bench/settings.ts";
import { taskFileSchemaFor } from "../../bench/task_schema.ts";
import { METRICS } from "../../metrics/registry.ts";
import { OUT_FILES } from "../../store/out_folder.ts";
import { UsageError } from "../../system/errors.ts";
import {
  copyFiles,
  exists,
  isFolder,
  readTextIfAny,
  realPath,
  writeAtomic,
} from "../../system/files.ts";

const SCHEMAS: Record<string, z.ZodType> = {
  bench: benchFileSchema,
  configs: configsFileSchema,
  pack: packManifestSchema,
  task: taskFileSchemaFor(METRICS),
  settings: userSettingsSchema,
};

/** JSON Schemas for editors: path in the bench, to text. */
function schemaFiles(): Record<string, string> {
  return Object.fromEntries(
    Object.entries(SCHEMAS).map(([name, schema]) => {
      const { required, ...rest } = z.toJSONSchema(schema, {
        io: "input",
        target: "draft-7",
        unrepresentable: "any",
      });
      // A task may take any key from the file that it extends.
      const json = {
        ...rest,
        ...name !== "task" && { required },
        allowComments: true,
        allowTrailingCommas: true,
      };
      return [`schemas/${name}.schema.json`, `${JSON.stringify(json, null, 2)}\n`];
    }),
  );
}

const { runs, work, rehearsal, drafts, questions, ablate, improve, table, log, validation } =
  OUT_FILES;
const IGNORED = [
  ...[runs, work, rehearsal, drafts].map((folder) => `/${folder}/`),
  ...[questions, `${ablate}/`, `${improve}/`, "results.*", table, log, validation].map((name) =>
    `/${name}`
  ),
];

const CONFIGS =
  `// Each config is a workflow to measure. A folder in variants/ that holds a plugin or skills is one too.
{
  "$schema": "../schemas/configs.schema.json",
  "configs": {
    // The baseline: the agent as it comes.
    "bare": {},

    // The same, with this file's text added to the repo's CLAUDE.md:
    // "house-rules": { "instructions": "packs/house-rules.md" },

    // The same, thinking harder or with another model:
    // "deep": { "effort": "high" },
    // "small": { "model": "claude-haiku-5-5" },
  },
}
`;

const MATRIX =
  `# The runs that \`flowbench matrix\` makes, as CONFIG REP [TASK]. REP may be a range.
bare 1-3
`;

/** The matrix of a new bench names no task, which works only while there is one. */
export function matrixOfAllTasks(folder: string): void {
  const path = join(folder, "matrix.txt");
  if (readTextIfAny(path) !== MATRIX) return;
  writeAtomic(path, MATRIX.replace("bare 1-3", "# TASK may be * or @LABEL.\nbare 1 *"));
}

function benchFile(name: string): string {
  return `{
  "$schema": "schemas/bench.schema.json",
  // Every run records it, and only runs with the same name can be merged.
  "name": ${JSON.stringify(name)},
  "settings": {
    // The worker reaches only its model, so it cannot download the finished change.
    "network": "sealed",
    // What else it may reach, such as a package registry or a host that a pack needs:
    // "hosts": ["packages.example.com"],

    // The most that a matrix, and one run, may spend:
    // "budgetUsd": 20,
    // "runBudgetUsd": 5,
  },
}
`;
}

export function writeSchemas(folder: string): string[] {
  const files = schemaFiles();
  for (const [path, text] of Object.entries(files)) writeAtomic(join(folder, path), text);
  return Object.keys(files);
}

function extendGitignore(folder: string): void {
  const path = join(folder, ".gitignore");
  const before = readTextIfAny(path) ?? "";
  const missing = IGNORED.filter((line) => !before.split(/\r?\n/).includes(line));
  if (missing.length === 0) return;
  const kept = before ? [before.trimEnd()] : [];
  const lines = [...kept, "# What flowbench writes", ...missing];
  writeAtomic(path, `${lines.join("\n")}\n`);
}

function refuseToOverwrite(folder: string, paths: readonly string[]): void {
  if (exists(folder) && !isFolder(folder)) {
    throw new UsageError(`${folder} is a file. Give a folder.`);
  }
  const taken = paths.find((path) => exists(join(folder, path)));
  if (taken) {
    throw new UsageError(
      `${join(folder, taken)} exists, so nothing was written. Give another folder.`,
    );
  }
}

/**
 * Writes a small bench, or a copy of the built-in one, and returns its files. It replaces nothing.
 */
export async function newBench(folder: string, options: { example: boolean }): Promise<string[]> {
  const own = {
    [BENCH_FILE]: benchFile(basename(realPath(folder))),
    "packs/configs.jsonc": CONFIGS,
    "matrix.txt": MATRIX,
  };
  const example = options.example ? await embeddedBenchRoot() : null;
  const paths = example ? benchFiles(example) : Object.keys(own);
  refuseToOverwrite(folder, [BENCH_FILE, ...paths, ...Object.keys(schemaFiles())]);
  if (example) {
    copyFiles(example, folder, paths);
  } else {
    for (const [path, text] of Object.entries(own)) writeAtomic(join(folder, path), text);
  }
  extendGitignore(folder);
  return [...paths, ".gitignore", ...writeSchemas(folder)];
}
