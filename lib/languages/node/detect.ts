import type { Tree } from "../../system/git/tree.ts";
import { configGlobs } from "../config_files.ts";
import type { TestedChange } from "../language.ts";
import { changeIn, fromTop, projectsAround, subtree } from "../project_folder.ts";
import type { Runner } from "../runner.ts";
import type { TestRun, Toolchain } from "../toolchain.ts";
import { CONFIG_FILES } from "./config_files.ts";
import {
  hasWorkspaces,
  LOCK_FILES,
  type Manifest,
  nodeSetup,
  packageManager,
  packagesOf,
  readManifest,
} from "./setup.ts";
import { isBuild, outsideScript, runnerAmong, stepsOf } from "./test_script.ts";
import { workspaceRun } from "./workspaces.ts";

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
    const isLocked = LOCK_FILES.some((lock) => tree.paths.includes(lock));
    if (isLocked && nearestWithTests) break;
  }
  return nearestWithTests ?? folders.at(-1);
}

async function toolchainOf(change: TestedChange, project: Project): Promise<Toolchain> {
  const { base } = change;
  const { manifest } = project;
  const { install, ...manager } = await packageManager(base, manifest);
  const programs = programsOf(manifest);
  const reporting = await reportingRun(change, project);
  const runner = programs.find((program) => reporting?.command.includes(`.bin/${program}`));
  const script: TestRun | undefined = hasTestScript(manifest)
    ? { command: `${manager.name} test`, format: "exit" }
    : undefined;
  const checksTypes = programs.includes("tsc") && base.paths.includes("tsconfig.json");
  return {
    ...manager,
    setup: nodeSetup(base, manifest, install),
    test: reporting ?? script,
    testCommand: script?.command ?? (runner && `npx ${runner}`),
    typecheck: checksTypes ? "node_modules/.bin/tsc --noEmit" : undefined,
    allow: ["node", "npm", manager.name, ...programs.map((program) => `npx ${program}`)],
    protect: configGlobs(CONFIG_FILES),
  };
}

/** For a repo with a package.json at its top, or in a folder above the tests. */
export async function detect(
  change: TestedChange,
  runners: readonly Runner[],
): Promise<Toolchain | null> {
  const root = await rootAmong(projectsAround(change, ["package.json"]), change.base);
  if (!root) return null;
  const inside = changeIn(root, change);
  const manifest = await readManifest(inside.base);
  return manifest ? fromTop(root, await toolchainOf(inside, { root, manifest, runners })) : null;
}
