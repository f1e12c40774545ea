import { basename, dirname, extname } from "@std/path";
import { passChecker } from "../../finalize/results/test_identity.ts";
import { isCode, usesTestLibrary } from "../../languages/file_kinds.ts";
import { languageOf } from "../../languages/registry.ts";
import { type Tree, treeAt } from "../../system/git_tree.ts";
import type { Lab } from "./experiment.ts";
import { mentionsOf, stemOf } from "../change/mentions.ts";
import type { ShippedChange } from "../change/shipped_change.ts";

/** A changed file that the tests name and the product does not. It may be a fixture, or the work itself. */
export interface Candidate {
  path: string;
  /** Code may be the work even if it only ever serves beside other work. */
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
  const least = usual.length > 0
    ? Math.max(...usual.map((folder) => sizes.get(folder)!)) + 1
    : Math.max(...sizes.values());
  return new Set([...usual, ...[...sizes.keys()].filter((folder) => sizes.get(folder)! >= least)]);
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

/** The changed files that are worth an experiment. `isGiven` tells the files that the oracle has already. */
export async function candidatesIn(
  change: ShippedChange,
  isGiven: (path: string) => boolean,
): Promise<Candidate[]> {
  const [before, after] = [
    await treeAt(change.gitDir, change.base),
    await treeAt(change.gitDir, change.commit),
  ];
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
  // A helper may name a fixture. So each file that drops out may take others with it.
  for (;;) {
    const helpers = new Set(candidates.map(({ path }) => path));
    const kept = candidates.filter(({ path }) => {
      const namers = namesOf(path)
        .map((name) =>
          mentions(name).filter((file) => file !== path && (isCode(file) || isGiven(file)))
        )
        .find(({ length }) => length > 0) ?? [];
      const others = namers.filter((file) => !isGiven(file) && !helpers.has(file));
      const isWork = (file: string): boolean =>
        product.has(topFolder(file)) || change.written.includes(file);
      return namers.length > 0 && !others.some((file) => isCode(path) || isWork(file));
    });
    if (kept.length === candidates.length) return kept;
    candidates = kept;
  }
}

/** Files that stand or fall together: a program alone, and the new or the old data of one folder. */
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
 * A file is needed if a test fails on the reference without it. It is the solution if it makes the base pass.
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
  const passedOnce = passChecker(hasProgram ? await lab.run({ side: "base", ownTests: true }) : []);
  let kept = needed;
  while (kept.length > 0) {
    const passes = passChecker(await lab.run({ side: "base", swap: pathsOf(kept) }));
    const solving = kept.filter(({ files, tests }) =>
      files[0].isProgram ? tests.some((id) => passes(id) && !passedOnce(id)) : tests.every(passes)
    );
    if (solving.length === 0) break;
    // A fixture passes for the solution while the solution is beside it. So the likeliest go first.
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
