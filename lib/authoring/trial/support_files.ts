import { basename, dirname, extname } from "@std/path";
import { isCode, isConfig, usesTestLibrary } from "../../languages/file_kinds.ts";
import { languageOf } from "../../languages/registry.ts";
import { passChecker } from "../../languages/results/test_identity.ts";
import type { Tree } from "../../system/git/tree.ts";
import { mentionsOf, type ShippedChange, stemOf } from "../change/shipped_change.ts";
import type { Lab } from "./experiment.ts";

/** A changed file that only the tests name. It may be a fixture, or part of the solution. */
export interface Candidate {
  path: string;
  /** Code or a script, as opposed to data or a helper that needs a test library. */
  isProgram: boolean;
  isNew: boolean;
}

const USUAL_SOURCE = ["src", "lib"];

function topFolder(path: string): string {
  return path.includes("/") ? path.split("/")[0] : "";
}

/** The top folders that hold the product: the usual ones, and any with more code than they have. */
function productFolders(code: readonly string[]): Set<string> {
  const sizes = new Map<string, number>();
  for (const folder of code.map(topFolder)) sizes.set(folder, (sizes.get(folder) ?? 0) + 1);
  const usual = USUAL_SOURCE.filter((folder) => sizes.has(folder));
  const sizeOf = (folder: string): number => sizes.get(folder)!;
  // Where there is no usual folder, the largest holds the product.
  const least = usual.length > 0 ? Math.max(...usual.map(sizeOf)) + 1 : Math.max(...sizes.values());
  const large = [...sizes.keys()].filter((folder) => sizeOf(folder) >= least);
  return new Set([...usual, ...large]);
}

/** The ways in which code can name a file, the most exact first. */
function namesOf(path: string): string[] {
  const folders = path.split("/").slice(0, -1).reverse();
  if (!isCode(path)) {
    return [basename(path), stemOf(path), ...folders, `*${extname(path) || basename(path)}`];
  }
  const isFolderModule = languageOf(path)?.folderModules?.includes(stemOf(path));
  return isFolderModule ? folders.slice(0, 1) : [stemOf(path)];
}

async function isProgram(path: string, tree: Tree): Promise<boolean> {
  if (!isCode(path) && extname(path)) return false;
  const text = await tree.read(path);
  return isCode(path) ? !usesTestLibrary(text) : text.startsWith("#!");
}

/** Whether a test or a runner's config names one of the files, be it through other code. */
async function testsReach(
  files: readonly string[],
  { change, isGiven }: { change: ShippedChange; isGiven: (path: string) => boolean },
): Promise<boolean> {
  const seen = new Set<string>();
  let users = files;
  while (users.length > 0) {
    if (users.some((file) => isGiven(file) || isConfig(file))) return true;
    for (const file of users) seen.add(file);
    const names = users.filter(isCode).flatMap(namesOf);
    const mentions = await mentionsOf(change, names);
    users = [...new Set(names.flatMap(mentions))].filter((file) => !seen.has(file));
  }
  return false;
}

/** The changed files that may support the tests. `isGiven` tells those that the oracle has. */
export async function candidatesIn(
  change: ShippedChange,
  isGiven: (path: string) => boolean,
): Promise<Candidate[]> {
  const { base: before, result: after } = change.trees;
  const product = productFolders(before.paths.filter((path) => isCode(path) && !isGiven(path)));
  const asked = new Set(change.message.split(/[^\w-]+/));
  const changed = [...change.written, ...change.deleted.filter((path) => !isCode(path))];
  let candidates: Candidate[] = [];
  for (const path of changed.filter((path) => !isGiven(path))) {
    const program = await isProgram(path, after);
    if (program && (product.has(topFolder(path)) || asked.has(stemOf(path)))) continue;
    candidates.push({ path, isProgram: program, isNew: !before.paths.includes(path) });
  }

  const mentions = await mentionsOf(change, candidates.flatMap(({ path }) => namesOf(path)));
  /** The code and tests that name a file, by the most exact name that any of them uses. */
  function usersOf(path: string): string[] {
    const mayUse = (file: string): boolean => file !== path && (isCode(file) || isGiven(file));
    const byName = namesOf(path).map((name) => mentions(name).filter(mayUse));
    return byName.find((users) => users.length > 0) ?? [];
  }

  function servesOnlyTests(path: string, helpers: ReadonlySet<string>): boolean {
    const users = usersOf(path);
    const others = users.filter((file) => !isGiven(file) && !helpers.has(file));
    const isWork = (file: string): boolean =>
      product.has(topFolder(file)) || change.written.includes(file);
    const isUsedByProduct = isCode(path) ? others.length > 0 : others.some(isWork);
    return users.length > 0 && !isUsedByProduct;
  }

  // A helper may name a fixture. So each file that drops out may take others with it.
  while (true) {
    const helpers = new Set(candidates.map(({ path }) => path));
    const kept = candidates.filter(({ path }) => servesOnlyTests(path, helpers));
    if (kept.length === candidates.length) break;
    candidates = kept;
  }

  // Trying a file costs a run of the whole suite.
  const reached = [];
  for (const candidate of candidates) {
    if (await testsReach(usersOf(candidate.path), { change, isGiven })) reached.push(candidate);
  }
  return reached;
}

/** Files that are tried together: each program alone, and a folder's new or edited data. */
function groupsOf(candidates: readonly Candidate[]): Candidate[][] {
  const keyOf = ({ path, isProgram, isNew }: Candidate): string =>
    isProgram || !path.includes("/") ? path : `${dirname(path)}/${isNew}`;
  const keys = [...new Set(candidates.map(keyOf))];
  return keys.map((key) => candidates.filter((candidate) => keyOf(candidate) === key));
}

function pathsOf(groups: readonly { files: Candidate[] }[]): string[] {
  return groups.flatMap(({ files }) => files.map(({ path }) => path));
}

export interface Support {
  /** The tests need these, and they are no part of the solution. */
  files: string[];
  /** The tests need these too, but they may be the solution. */
  withheld: string[];
}

/**
 * Finds by experiment the files that the tests need beside the solution.
 * A file is needed if a test fails on the reference without it.
 * It is the solution if it makes the base pass.
 */
export async function findSupport(
  candidates: readonly Candidate[],
  { lab, passing }: { lab: Lab; passing: readonly string[] },
): Promise<Support> {
  const brokenWithout = async (files: readonly Candidate[]): Promise<string[]> => {
    const passes = passChecker(
      await lab.run({ side: "reference", swap: files.map(({ path }) => path) }),
    );
    return passing.filter((id) => !passes(id));
  };
  const broken = candidates.length > 0 ? await brokenWithout(candidates) : [];
  if (broken.length === 0) return { files: [], withheld: [] };

  const groups = groupsOf(candidates);
  const needed = [];
  for (const files of groups) {
    const tests = groups.length === 1 ? broken : await brokenWithout(files);
    if (tests.length > 0) needed.push({ files, tests });
  }

  const hasProgram = needed.some(({ files }) => files[0].isProgram);
  const passedAlready = passChecker(
    hasProgram ? await lab.run({ side: "base", ownTests: true }) : [],
  );
  let kept = needed;
  while (kept.length > 0) {
    const passes = passChecker(await lab.run({ side: "base", swap: pathsOf(kept) }));
    const solving = kept.filter(({ files, tests }) =>
      files[0].isProgram
        ? tests.some((id) => passes(id) && !passedAlready(id))
        : tests.every(passes)
    );
    if (solving.length === 0) break;
    // While the solution is among them, a fixture seems to solve the task too.
    // So drop only the likeliest solution, and try again.
    const likeliest = [
      solving.filter(({ files }) => files[0].isProgram),
      solving.filter(({ files }) => !files[0].isNew),
      solving,
    ].find(({ length }) => length > 0)!;
    kept = kept.filter((group) => !likeliest.includes(group));
  }
  return {
    files: pathsOf(kept),
    withheld: pathsOf(needed.filter((group) => !kept.includes(group))),
  };
}
