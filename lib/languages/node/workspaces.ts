import { dirname } from "@std/path";
import type { Tree } from "../../system/git/tree.ts";
import { globMatcher } from "../../system/globs.ts";
import { valueAt } from "../config_files.ts";
import type { TestedChange } from "../language.ts";
import { eachPackage, type PackageRun } from "../packages.ts";
import { subtree, TOP } from "../project_folder.ts";
import type { Runner } from "../runner.ts";
import type { TestRun } from "../toolchain.ts";
import { type Manifest, readManifest } from "./setup.ts";
import { PACKAGE_PROGRAMS, runnerAmong, stepsOf } from "./test_script.ts";

/** The globs of a workspace's packages. One that starts with `!` leaves some out. */
async function packageGlobs(tree: Tree, { workspaces }: Manifest): Promise<string[]> {
  const { parseDocument } = await import("yaml");
  const ofPnpm = parseDocument(await tree.read("pnpm-workspace.yaml")).toJS();
  const globs = [valueAt(ofPnpm, "packages"), valueAt(workspaces, "packages"), workspaces]
    .find(Array.isArray);
  return globs?.map((glob) => String(glob).replace(/(?<=^!?)\.\/|\/$/g, "")) ?? [];
}

async function packageFolders(tree: Tree, manifest: Manifest): Promise<string[]> {
  const globs = (await packageGlobs(tree, manifest)).map((glob) => `${glob}/package.json`);
  const negated = globs.filter((glob) => glob.startsWith("!"));
  const isListed = globMatcher(globs.filter((glob) => !negated.includes(glob)));
  const isLeftOut = globMatcher(negated.map((glob) => glob.slice(1)));
  return tree.paths.filter((path) => isListed(path) && !isLeftOut(path))
    .map((path) => dirname(path))
    .filter((folder) => folder !== TOP);
}

/** Undefined unless the package's test script calls a known runner. */
async function packageRun(
  folder: string,
  { tree, runners }: { tree: Tree; runners: readonly Runner[] },
): Promise<PackageRun | undefined> {
  const manifest = await readManifest(subtree(tree, folder));
  const run = manifest && runnerAmong(stepsOf(manifest), { runners });
  if (!run) return undefined;
  const command = [PACKAGE_PROGRAMS, ...run.first, run.command].join(" && ");
  return { folder, command, format: run.format };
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
 * Runs the tests of each package, as the package's own script does.
 * `root` is the workspace's folder in the repo, and `change` is as seen from there.
 */
export async function workspaceRun(
  { base, tests = [] }: TestedChange,
  { manifest, root, runners }: { manifest: Manifest; root: string; runners: readonly Runner[] },
): Promise<TestRun | undefined> {
  const packages: PackageRun[] = [];
  for (const folder of await packageFolders(base, manifest)) {
    const run = await packageRun(folder, { tree: base, runners });
    if (run) packages.push(run);
  }
  // A check has one format, so the package with the change's tests decides it.
  const tested = packages.find(({ folder }) => tests.some((path) => path.startsWith(`${folder}/`)));
  if (!tested) return undefined;
  const { format } = tested;
  const runs = packages
    .filter((run) => run.format === format)
    .map((run) => root === TOP ? run : { ...run, folder: `${root}/${run.folder}` });
  // A package's runner may be installed at the root.
  const first = [PACKAGE_PROGRAMS, ...await stepsBeforePackages(base, manifest)];
  return { command: eachPackage(first, runs), format };
}
