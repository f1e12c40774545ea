import type { SetupSpec } from "../../bench/task_schema.ts";
import type { Tree } from "../../system/git_tree.ts";
import { globMatcher } from "../../system/globs.ts";
import { shellWord } from "../../system/text.ts";
import { valueAt } from "../config_files.ts";
import type { Trees } from "../language.ts";

export const PROJECT_FILES = ["pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini"];
const REQUIREMENTS = [
  "requirements.txt",
  "*{test,dev}*requirements*.txt",
  "requirements[-_/]*{test,dev}*.txt",
];
export const INSTALL_FILES = [...PROJECT_FILES, ...REQUIREMENTS];
const TEST_EXTRAS = ["test", "tests", "testing"];

async function readPyproject(tree: Tree): Promise<unknown> {
  const { parse } = await import("smol-toml");
  try {
    return parse(await tree.read("pyproject.toml"));
  } catch {
    return {};
  }
}

/**
 * pip's arguments for what the project needs. The project itself is imported from the work copy.
 */
export async function needsOf(tree: Tree): Promise<string[]> {
  const pyproject = await readPyproject(tree);
  const listAt = (...keys: string[]): string[] =>
    [valueAt(pyproject, ...keys)].flat().filter((item): item is string => typeof item === "string");
  const extra = (name: string): string[] => [
    ...listAt("project", "optional-dependencies", name),
    ...listAt("dependency-groups", name),
  ];
  const forTests = TEST_EXTRAS.flatMap(extra);
  const poetry = Object.keys(Object(valueAt(pyproject, "tool", "poetry", "dependencies")));
  const projectName = valueAt(pyproject, "project", "name");
  const isOwnExtra = (need: string): boolean => need.startsWith(`${projectName}[`);
  const packages = [
    ...listAt("project", "dependencies"),
    ...forTests.length > 0 ? forTests : extra("dev"),
    ...poetry.filter((name) => name !== "python"),
  ].filter((need) => !isOwnExtra(need));
  const files = tree.paths.filter(globMatcher(REQUIREMENTS));
  return [
    ...packages.map((word) => shellWord(word)),
    ...files.map((file) => `-r ${shellWord(file)}`),
  ];
}

/** pip's arguments for what the result needs and the base did not. */
async function addedNeeds(base: Tree, result: Tree): Promise<string[]> {
  const known = new Set(await needsOf(base));
  for (const file of base.paths.filter(globMatcher(REQUIREMENTS))) {
    const [before, after] = await Promise.all([base.read(file), result.read(file)]);
    if (before.split(/\s+/).join() !== after.split(/\s+/).join()) {
      known.delete(`-r ${shellWord(file)}`);
    }
  }
  return (await needsOf(result)).filter((need) => !known.has(need));
}

/** A task's set-up names each package, so those that a worker added are installed after it. */
export async function setupAfter(
  setup: SetupSpec | undefined,
  { base, result }: Trees,
): Promise<SetupSpec | undefined> {
  const added = await addedNeeds(base, result);
  if (added.length === 0) return undefined;
  const folders = setup?.folders ?? [];
  const steps = setup ? [`(${setup.command}\n)`] : [];
  if (!folders.includes(".venv")) {
    steps.push("python3 -m venv --without-pip --system-site-packages .venv");
  }
  // If this machine's pytest is in another virtual environment, the new one does not see it.
  steps.push(`.venv/bin/python -m pip install --retries 1 pytest ${added.join(" ")}`);
  return {
    command: steps.join(" && "),
    files: [...new Set([...setup?.files ?? [], ...INSTALL_FILES])],
    folders: [...new Set([...folders, ".venv"])],
  };
}
