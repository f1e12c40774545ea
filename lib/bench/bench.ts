import { basename, join, relative, resolve } from "@std/path";
import { z } from "zod";
import { UsageError } from "../system/errors.ts";
import { exists, isFolder, namesIn, realPath, walk } from "../system/files.ts";
import { hashEach, hashValue } from "../system/hash.ts";
import { matchName, unknownName } from "../system/suggest.ts";
import { type Config, readConfigs } from "./config.ts";
import { embeddedBenchRoot } from "./embedded.ts";
import { benchPath, NAME_PATTERN, NAME_RULE, nameOfFolder } from "./fields.ts";
import { findEntry, foreignFolders } from "./foreign/folders.ts";
import { readJsonc, readJsoncSourceOr } from "./jsonc_file.ts";
import { type PackManifest, packManifestSchema } from "./pack_schema.ts";
import { benchSettingsSchema, type SettingsLayer } from "./settings.ts";
import { checkSources, errorAt } from "./source.ts";
import { readTask, type Task } from "./task.ts";
import type { MetricOptions } from "./task_schema.ts";

/** Any of these makes a folder a Claude Code plugin or a set of skills. */
const MARKS = [
  ".claude-plugin/plugin.json",
  "skills",
  "commands",
  "agents",
  "hooks/hooks.json",
  ".claude",
];

function holdsPack(folder: string): boolean {
  return MARKS.some((mark) => exists(join(folder, mark))) ||
    ["", ...namesIn(folder)].some((name) => findEntry(join(folder, name), "SKILL.md"));
}

function manifestFor(folder: string, root: string): PackManifest {
  // A `.claude` folder is laid out for a project, whose settings a plugin cannot carry.
  const isProject = exists(join(folder, ".claude")) && !exists(join(folder, ".claude-plugin"));
  const manifest = packManifestSchema.parse({
    description: `Found in variants/${basename(folder)}`,
    source: { folder: relative(root, folder) },
    wiring: isProject ? "project" : "plugin",
  });
  return { ...manifest, name: nameOfFolder(folder), root, path: null };
}

/** A pack for each folder in variants/ that holds a plugin or skills. */
function readVariants(root: string): PackManifest[] {
  return namesIn(join(root, "variants"))
    .filter((name) => !/^[._]/.test(name))
    .map((name) => join(root, "variants", name))
    .filter((folder) => isFolder(folder) && holdsPack(folder))
    .map((folder) => manifestFor(folder, root));
}

export const BENCH_FILE = "bench.jsonc";

/** What makes up a bench. */
export const BENCH_PARTS = [
  BENCH_FILE,
  "matrix.txt",
  "tasks",
  "hidden",
  "reference",
  "packs",
  "variants",
];

export const benchFileSchema = z.strictObject({
  $schema: z.string().optional(),
  name: z.string().trim().min(1).optional().describe(
    "Every run records it. Default: the folder's name",
  ),
  defaultTask: z.string().optional().describe("The task of a command that names none"),
  demo: z.array(z.string()).optional().describe("The configs that `demo` rehearses in this bench"),
  validate: z.record(
    z.string(),
    z.strictObject({ config: z.string(), firstSkills: z.array(z.string()).default([]) }),
  )
    .default({}).describe(
      "For `validate` steps 3, 4 and 5: the config to try, and the skills due in its first turn",
    ),
  review: z.strictObject({
    agent: z.string().optional(),
    model: z.string().optional(),
    rubric: benchPath.optional().describe("A text file that replaces the default rubric"),
  }).optional().describe("The `agent`, `model` and `rubric` of the judge of `review`"),
  settings: benchSettingsSchema.default({}).describe("Settings for this bench"),
});

export interface Bench extends Omit<z.infer<typeof benchFileSchema>, "settings"> {
  name: string;
  root: string;
  settings: SettingsLayer;
  taskNames: string[];
  configs: Config[];
  packs: PackManifest[];
  /** By name in any letter case; with none, the default task. Read on first use. */
  task(name?: string): Task;
  config(name: string): Config;
  pack(name: string): PackManifest;
}

/** Name to path, for each `NAME.jsonc` in the folder. */
function jsoncFiles(folder: string, skip: RegExp): Map<string, string> {
  const files = namesIn(folder).filter((file) => /^[^.].*\.jsonc$/i.test(file) && !skip.test(file));
  return new Map(files.map((file) => {
    const name = file.slice(0, -".jsonc".length).normalize();
    if (!NAME_PATTERN.test(name)) {
      throw new UsageError(`${join(folder, file)}: rename it. A name has ${NAME_RULE}.`);
    }
    return [name, join(folder, file)];
  }));
}

function pick<T extends { name: string }>(kind: string, name: string, items: readonly T[]): T {
  const names = items.map((item) => item.name);
  const found = matchName(name, names);
  if (found === undefined) throw new UsageError(unknownName(kind, name, names));
  return items[names.indexOf(found)];
}

/** A folder of tasks in another harness's shape is a bench as it is. */
export function isBench(folder: string): boolean {
  return exists(join(folder, BENCH_FILE)) || foreignFolders(folder).length > 0;
}

/** The files that make up the bench in `root`. */
export function benchFiles(root: string): string[] {
  return walk(
    root,
    (path) => !BENCH_PARTS.includes(path.split("/")[0]) || basename(path) === "node_modules",
  );
}

/** Whether it is the bench that flowbench carries, or a copy with the same tasks and packs. */
export async function isBuiltIn({ root }: Bench): Promise<boolean> {
  const contents = (folder: string): string =>
    hashValue(hashEach(folder, benchFiles(folder).filter((path) => path !== "matrix.txt")));
  const builtIn = realPath(await embeddedBenchRoot());
  return root === builtIn || contents(root) === contents(builtIn);
}

async function findRoot(folder: string | undefined): Promise<string> {
  if (isBench(folder ?? ".")) return folder ?? ".";
  if (folder === undefined) return await embeddedBenchRoot();
  throw new UsageError(
    `${folder} is not a bench: it has no ${BENCH_FILE}. \`flowbench init\` makes one.`,
  );
}

/** Names are matched in any letter case, and become names of folders. */
function refuseSameNames(kind: string, items: readonly { name: string; place: string }[]): void {
  const places = new Map<string, string>();
  for (const { name, place } of items) {
    const earlier = places.get(name.toLowerCase());
    if (earlier) {
      throw new UsageError(`${earlier} and ${place} are both the ${kind} "${name}". Rename one.`);
    }
    places.set(name.toLowerCase(), place);
  }
}

async function findTasks(
  root: string,
  metrics?: readonly MetricOptions[],
): Promise<{ name: string; read(): Task }[]> {
  const found = [...jsoncFiles(join(root, "tasks"), /\.repo\.jsonc$/i)]
    .map(([name, place]) => ({ name, place, read: () => readTask(place, root, metrics) }));
  for (const { folder, shape } of foreignFolders(root)) {
    const reader = shape === "harbor"
      ? (await import("./foreign/harbor_task.ts")).readHarborTask
      : (await import("./foreign/verify_task.ts")).readVerifyTask;
    const name = nameOfFolder(folder);
    found.push({ name, place: folder, read: () => reader(folder, { name, root }) });
  }
  refuseSameNames("task", found);
  return found.map(({ name, read }) => {
    let task: Task | undefined;
    const readOnce = (): Task => {
      task ??= read();
      return task;
    };
    return { name, read: readOnce };
  });
}

function findPacks(
  root: string,
  variantsRoot: string,
): { packs: PackManifest[]; variants: string[] } {
  const declared = [...jsoncFiles(join(root, "packs"), /^configs\./i)]
    .map(([name, path]): PackManifest => ({
      ...readJsonc(path, packManifestSchema),
      name,
      root,
      path,
    }));
  const folderOf = (pack: PackManifest): string => resolve(pack.root, pack.source.folder ?? "");
  const variants = readVariants(variantsRoot)
    .filter((variant) => !declared.some((pack) => folderOf(pack) === folderOf(variant)));
  const packs = [...declared, ...variants];
  refuseSameNames(
    "pack",
    packs.map((pack) => ({ name: pack.name, place: pack.path ?? folderOf(pack) })),
  );
  return { packs, variants: variants.map(({ name }) => name) };
}

/** Benches with a variants/ folder may call the baseline A, and each variant B_<variant>. */
function aliasesFor(variants: readonly string[]): Map<string, string> {
  const aliases = new Map(variants.map((name) => [`b_${name.toLowerCase()}`, name]));
  if (variants.length > 0) aliases.set("a", "bare");
  return aliases;
}

/**
 * The bench in `folder`. With none, the current folder if it is a bench, or else the built-in one
 * with this folder's variants. A command that reads tasks gives `metrics`, to check their options.
 */
export async function loadBench(
  folder?: string,
  metrics?: readonly MetricOptions[],
): Promise<Bench> {
  const root = realPath(await findRoot(folder));
  const path = join(root, BENCH_FILE);
  const source = readJsoncSourceOr(path, {});
  const file = checkSources([source], benchFileSchema);
  const { packs, variants } = findPacks(root, realPath(folder ?? "."));
  const configs = readConfigs(root, { all: packs.map(({ name }) => name), variants });
  const tasks = await findTasks(root, metrics);
  const taskNames = tasks.map(({ name }) => name);
  const defaultTask = file.defaultTask && matchName(file.defaultTask, taskNames);
  if (file.defaultTask && !defaultTask) {
    throw errorAt(source, ["defaultTask"], unknownName("task", file.defaultTask, taskNames));
  }
  const configNames = configs.map(({ name }) => name);
  const aliases = aliasesFor(variants);
  const unalias = (name: string): string =>
    matchName(name, configNames) ?? aliases.get(name.toLowerCase()) ?? name;
  const onlyTask = tasks.length === 1 ? taskNames[0] : undefined;
  return {
    ...file,
    defaultTask,
    // macOS and Linux spell a folder's accents differently, and their runs must merge.
    name: (file.name ?? basename(root)).normalize(),
    root,
    taskNames,
    configs,
    packs,
    task(name = defaultTask ?? onlyTask): Task {
      if (name !== undefined) return pick("task", name, tasks).read();
      if (tasks.length === 0) {
        throw new UsageError(`${root} has no task yet. \`flowbench task add\` makes one.`);
      }
      throw new UsageError(
        `${root} has no defaultTask. Give --task, one of: ${taskNames.join(", ")}`,
      );
    },
    config: (name) => pick("config", unalias(name), configs),
    pack: (name) => pick("pack", name, packs),
  };
}
