import type { Tree } from "../../system/git_tree.ts";
import { valueAt } from "../config_files.ts";
import type { Change } from "../language.ts";
import { eachPackage, type PackageRun } from "../packages.ts";
import { foldersAbove, subtree, TOP } from "../project_folder.ts";
import type { Runner } from "../runner.ts";
import type { TestRun } from "../toolchain.ts";
import { type Manifest, readManifest } from "./setup.ts";
import { PACKAGE_PROGRAMS, runnerAmong, stepsOf } from "./test_script.ts";

/** The nearest package around a file whose test script calls a known runner. */
async function packageAround(
  path: string,
  { tree, runners }: { tree: Tree; runners: readonly Runner[] },
): Promise<PackageRun | undefined> {
  for (const folder of foldersAbove(path).filter((folder) => folder !== TOP)) {
    const manifest = await readManifest(subtree(tree, folder));
    const run = manifest && runnerAmong(stepsOf(manifest), { runners });
    if (!run) continue;
    const command = [PACKAGE_PROGRAMS, ...run.first, run.command].join(" && ");
    return { folder, command, format: run.format };
  }
  return undefined;
}

/** Turborepo's config says what to run before the tests. `^` means the packages that they use. */
async function turboSteps(tree: Tree): Promise<string[]> {
  const { parse } = await import("jsonc-parser");
  const config = parse(await tree.read("turbo.json"));
  const before = valueAt(config?.tasks ?? config?.pipeline, "test", "dependsOn");
  if (!Array.isArray(before)) return [];
  const tasks = before.map((task) => String(task).replace("^", ""))
    .filter((task) => /^[\w:-]+$/.test(task) && task !== "test");
  return tasks.length > 0 ? [`turbo run ${[...new Set(tasks)].join(" ")}`] : [];
}

/** The root script's steps before the one that hands the tests to the packages. */
async function stepsBeforePackages(tree: Tree, manifest: Manifest): Promise<string[]> {
  const steps = stepsOf(manifest);
  const handOver = steps.findIndex((step) => /\btest\b/.test(step));
  if (handOver < 0) return [];
  const usesTurbo = /\bturbo\b/.test(steps[handOver]);
  return [...steps.slice(0, handOver), ...usesTurbo ? await turboSteps(tree) : []];
}

/**
 * Runs the tests of each package that the change touches, as the package's own script does.
 * `root` is the workspace's folder in the repo, and `change` is as seen from there.
 */
export async function workspaceRun(
  { base, tests = [], written = [] }: Change,
  { manifest, root, runners }: { manifest: Manifest; root: string; runners: readonly Runner[] },
): Promise<TestRun | undefined> {
  const packages = new Map<string, PackageRun>();
  for (const path of new Set([...tests, ...written])) {
    const run = await packageAround(path, { tree: base, runners });
    if (run) packages.set(run.folder, run);
  }
  const [{ format } = { format: undefined }] = packages.values();
  if (!format) return undefined;
  const runs = [...packages.values()]
    .filter((run) => run.format === format)
    .map((run) => root === TOP ? run : { ...run, folder: `${root}/${run.folder}` });
  // A package's runner may be installed at the root.
  const first = [PACKAGE_PROGRAMS, ...await stepsBeforePackages(base, manifest)];
  return { command: eachPackage(first, runs), format };
}
