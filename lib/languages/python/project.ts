// What a Python project says of itself, in pyproject.toml and its lists of requirements.
import type { Tree } from "../../system/git/tree.ts";
import { globMatcher } from "../../system/globs.ts";
import { shellWord } from "../../system/text.ts";
import { valueAt } from "../config_files.ts";

export const PROJECT_FILES = ["pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini"];
export const REQUIREMENTS = [
  "requirements.txt",
  "*{test,dev}*requirements*.txt",
  "requirements[-_/]*{test,dev}*.txt",
];
const TEST_EXTRAS = ["test", "tests", "testing"];

export async function readPyproject(tree: Tree): Promise<unknown> {
  const { parse } = await import("smol-toml");
  try {
    return parse(await tree.read("pyproject.toml"));
  } catch {
    return {};
  }
}

export function keysAt(pyproject: unknown, ...keys: string[]): string[] {
  return Object.keys(Object(valueAt(pyproject, ...keys)));
}

/** Of some extras or groups, those that hold what the tests need. */
export function forTests(names: readonly string[]): string[] {
  const named = names.filter((name) => TEST_EXTRAS.includes(name));
  return named.length > 0 ? named : names.filter((name) => name === "dev");
}

/** pip's arguments for what the project and its tests need, less the project itself. */
export async function needsOf(tree: Tree): Promise<string[]> {
  const pyproject = await readPyproject(tree);
  const listAt = (...keys: string[]): string[] =>
    [valueAt(pyproject, ...keys)].flat().filter((item): item is string => typeof item === "string");
  const tables = [["project", "optional-dependencies"], ["dependency-groups"]];
  const names = forTests([...new Set(tables.flatMap((table) => keysAt(pyproject, ...table)))]);
  const poetry = keysAt(pyproject, "tool", "poetry", "dependencies");
  const projectName = valueAt(pyproject, "project", "name");
  const isOwnExtra = (need: string): boolean => need.startsWith(`${projectName}[`);
  const packages = [
    ...listAt("project", "dependencies"),
    ...names.flatMap((name) => tables.flatMap((table) => listAt(...table, name))),
    ...poetry.filter((name) => name !== "python"),
  ].filter((need) => !isOwnExtra(need));
  const files = tree.paths.filter(globMatcher(REQUIREMENTS));
  return [
    ...packages.map((word) => shellWord(word)),
    ...files.map((file) => `-r ${shellWord(file)}`),
  ];
}

/** `needsOf`, with each list of requirements written out, since another commit may lack it. */
async function eachNeedOf(tree: Tree): Promise<string[]> {
  const texts = await Promise.all(tree.paths.filter(globMatcher(REQUIREMENTS)).map(tree.read));
  const listed = texts.flatMap((text) => text.split("\n"))
    .map((line) => line.replace(/(^|\s)#.*|\s--hash.*|\\\s*$|^-e\s/g, "").trim())
    .filter((line) => line !== "" && !line.startsWith("-"));
  const named = (await needsOf(tree)).filter((need) => !need.startsWith("-r "));
  return [...new Set([...named, ...listed.map((line) => shellWord(line))])];
}

/** pip's arguments for what the result needs and the base did not. */
export async function addedNeeds(base: Tree, result: Tree): Promise<string[]> {
  const known = new Set(await eachNeedOf(base));
  return (await eachNeedOf(result)).filter((need) => !known.has(need));
}

/** The version of a project that takes its own from git's tags, which a task does not have. */
export const NO_VERSION = "0.0.0";

export interface Distribution {
  name: string;
  version: string;
}

/** What the project is installed as; undefined if pyproject.toml does not say. */
export function distributionOf(pyproject: unknown): Distribution | undefined {
  const field = (key: string): unknown =>
    valueAt(pyproject, "project", key) ?? valueAt(pyproject, "tool", "poetry", key);
  const [name, version] = [field("name"), field("version")];
  if (typeof name !== "string") return undefined;
  return { name, version: typeof version === "string" ? version : NO_VERSION };
}

/** Whether only a real install gives the project all that it has: scripts, plugins or a setup.py. */
export function needsInstaller(tree: Tree, pyproject: unknown): boolean {
  const tables = [
    ["project", "scripts"],
    ["project", "entry-points"],
    ["tool", "poetry", "scripts"],
    ["tool", "poetry", "plugins"],
  ];
  return tree.paths.includes("setup.py") ||
    tables.some((table) => keysAt(pyproject, ...table).length > 0);
}

/** Build tools write this file from git's tags, and the package cannot be imported without it. */
export async function missingVersionFile(tree: Tree): Promise<string | undefined> {
  const text = await tree.read("pyproject.toml");
  const path = /\b(?:version[-_]file|write_to)\s*=\s*["']([\w/-]+\.py)["']/.exec(text)?.[1];
  return path && !path.startsWith("/") && !tree.paths.includes(path) ? path : undefined;
}
