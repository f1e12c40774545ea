import { dirname } from "@std/path";
import type { Tree } from "../../system/git/tree.ts";
import { globMatcher } from "../../system/globs.ts";
import { configGlobs, valueAt } from "../config_files.ts";
import type { TestedChange } from "../language.ts";
import { eachPackage, type PackageRun } from "../packages.ts";
import { changeIn, fromTop, projectsAround, subtree, TOP } from "../project_folder.ts";
import { type Runner, withReporter } from "../runner.ts";
import type { TestRun, Toolchain } from "../toolchain.ts";
import { CONFIG_FILES } from "./config_files.ts";
import { denoFolder, denoToolchain } from "./deno.ts";
import { isLocked, type Manager, managerOf } from "./managers.ts";
import {
  hasWorkspaces,
  type Manifest,
  manifestsIn,
  packagesOf,
  readManifest,
  unmetEngine,
} from "./manifest.ts";
import { nodeSetups } from "./setup.ts";
import { isBuild, outsideScript, PACKAGE_PROGRAMS, runnerAmong, stepsOf } from "./test_script.ts";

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
async function workspaceRun(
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

/** These find the tests themselves, so they can be called even if no script names them. */
const SELF_STARTING = ["vitest", "jest", "mocha", "ava"];

interface Project {
  /** Its folder in the repo. */
  root: string;
  manifest: Manifest;
  runners: readonly Runner[];
}

function directRun(steps: readonly string[], { runners }: Project): TestRun | undefined {
  const run = runnerAmong(steps, { runners, bin: "node_modules/.bin/" });
  if (!run) return undefined;
  return { command: [...outsideScript(run.first), run.command].join(" && "), format: run.format };
}

/** By the test script, or else by those of the packages, or else by a runner that is installed. */
async function reportingRun(change: TestedChange, project: Project): Promise<TestRun | undefined> {
  const { manifest } = project;
  const steps = stepsOf(manifest);
  const builds = steps.filter(isBuild);
  const installed = SELF_STARTING.filter((runner) => packagesOf(manifest).includes(runner));
  const byScript = directRun(steps, project);
  if (byScript) return byScript;
  const byPackage = hasWorkspaces(change.base, manifest) && await workspaceRun(change, project);
  return byPackage || directRun([...builds, ...installed], project);
}

/** The test runners and the type checker that the project installs. */
function programsOf(manifest: Manifest): string[] {
  const packages = packagesOf(manifest);
  const runners = [...SELF_STARTING, "tape"].filter((runner) => packages.includes(runner));
  return packages.includes("typescript") ? [...runners, "tsc"] : runners;
}

/** The script that `npm init` writes does not count. */
function hasTestScript({ scripts }: Manifest): boolean {
  return Boolean(scripts?.test) && !scripts?.test.includes("no test specified");
}

/** Of the packages around the tests, the one that is installed on its own. */
async function rootAmong(folders: readonly string[], repo: Tree): Promise<string | undefined> {
  let nearestWithTests: string | undefined;
  for (const folder of folders) {
    const tree = subtree(repo, folder);
    const manifest = await readManifest(tree) ?? {};
    if (hasWorkspaces(tree, manifest)) return folder;
    if (hasTestScript(manifest)) nearestWithTests ??= folder;
    if (isLocked(tree) && nearestWithTests) break;
  }
  return nearestWithTests ?? folders.at(-1);
}

/** Scripts that may make what the tests import. They run in each check, since they read the source. */
const MAKING_SCRIPTS = ["prepare", "build", "postinstall"];

async function makingSteps(tree: Tree, manager: Manager): Promise<string[]> {
  const manifests = await manifestsIn(tree);
  return MAKING_SCRIPTS.flatMap((script) => {
    const folders = [...manifests].filter(([, { scripts }]) => scripts?.[script]).map(([it]) => it);
    // The top's build knows the order of the packages.
    const atTop = folders.includes(TOP) && (script === "build" || folders.length === 1);
    if (atTop) return [`${manager.name} run ${script}`];
    return folders.length > 0 ? [manager.runInEach(script)] : [];
  });
}

async function toolchainOf(change: TestedChange, project: Project): Promise<Toolchain> {
  const { base } = change;
  const { manifest, runners } = project;
  const manager = await managerOf(base, manifest);
  const { name, tools, env } = manager;
  const programs = programsOf(manifest);
  const reporting = await reportingRun(change, project);
  const runner = programs.find((program) => reporting?.command.includes(`.bin/${program}`));
  // `bun test` is Bun's own runner, which needs no script.
  const ofBun = name === "bun" ? withReporter("bun test", runners) : null;
  const script = hasTestScript(manifest) ? `${name} ${ofBun ? "run test" : "test"}` : undefined;
  const test = reporting ?? (script ? { command: script, format: "exit" } : ofBun ?? undefined);
  const testCommand = script ?? (runner ? `npx ${runner}` : test && ofBun ? "bun test" : undefined);
  const otherTests = test && (await makingSteps(base, manager))
    .filter((step) => !test.command.includes(step))
    .map((step) => ({
      test: { ...test, command: `${step} && ${test.command}` },
      testCommand: testCommand && `${step} && ${testCommand}`,
    }));
  const checksTypes = programs.includes("tsc") && base.paths.includes("tsconfig.json");
  const ofPrograms = programs.map((program) => `npx ${program}`);
  return {
    name,
    tools,
    env,
    ...await nodeSetups(change, manager),
    test,
    testCommand,
    otherTests,
    typecheck: checksTypes ? "node_modules/.bin/tsc --noEmit" : undefined,
    doubts: await unmetEngine(manifest),
    allow: ["node", "npm", name, ...tools?.bun ? ["bun", "bunx"] : [], ...ofPrograms],
    protect: configGlobs(CONFIG_FILES),
  };
}

async function byManifest(
  change: TestedChange,
  runners: readonly Runner[],
): Promise<Toolchain | null> {
  const root = await rootAmong(projectsAround(change, ["package.json"]), change.base);
  if (!root) return null;
  const inside = changeIn(root, change);
  const manifest = await readManifest(inside.base);
  return manifest ? fromTop(root, await toolchainOf(inside, { root, manifest, runners })) : null;
}

/** For a repo with a package.json or a deno.json at its top, or in a folder above the tests. */
export async function detect(
  change: TestedChange,
  runners: readonly Runner[],
): Promise<Toolchain | null> {
  const toolchain = await byManifest(change, runners);
  const folder = await denoFolder(change);
  if (!folder) return toolchain;
  // A project that is tested on Node may have a deno.json only to be published.
  const texts = await Promise.all((change.tests ?? []).map((path) => change.result.read(path)));
  const isForDeno = !toolchain?.test || /\bdeno\b/.test(toolchain.test.command) ||
    texts.some((text) => /\bDeno\.test\b|["'](jsr:)?@std\//.test(text));
  if (!isForDeno) return toolchain;
  return fromTop(folder, await denoToolchain(changeIn(folder, change), runners));
}
