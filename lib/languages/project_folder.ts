// A project need not lie at the top of its repo. A language detects it as if it did.
import { dirname, join } from "@std/path";
import type { Tree } from "../system/git/tree.ts";
import { escapeGlob } from "../system/globs.ts";
import { shellWord } from "../system/text.ts";
import type { TestedChange } from "./language.ts";
import { mapSetups, type SetupSpec, type Toolchain } from "./toolchain.ts";

export const TOP = ".";

/** The folders above a file, the nearest first. */
function foldersAbove(path: string): string[] {
  const folder = dirname(path);
  return folder === TOP ? [TOP] : [folder, ...foldersAbove(folder)];
}

/** The folders that hold one of `manifests` and the most of the tests, the nearest first. */
export function projectsAround({ base, tests = [] }: TestedChange, manifests: string[]): string[] {
  const paths = new Set(base.paths);
  const isProject = (folder: string): boolean =>
    manifests.some((name) => paths.has(join(folder, name)));
  const chains = tests.map((test) => foldersAbove(test).filter(isProject));
  const testsIn = (folder: string): number =>
    chains.filter((chain) => chain.includes(folder)).length;
  const most = Math.max(0, ...chains.map(([nearest]) => testsIn(nearest)));
  const chain = chains.find(([nearest]) => nearest && testsIn(nearest) === most);
  return chain ?? [TOP].filter(isProject);
}

function pathsBelow(folder: string, paths: readonly string[]): string[] {
  if (folder === TOP) return [...paths];
  return paths.filter((path) => path.startsWith(`${folder}/`))
    .map((path) => path.slice(folder.length + 1));
}

export function subtree(tree: Tree, folder: string): Tree {
  return { paths: pathsBelow(folder, tree.paths), read: (path) => tree.read(join(folder, path)) };
}

/** The change as it looks from inside a folder. */
export function changeIn(folder: string, change: TestedChange): TestedChange {
  return {
    base: subtree(change.base, folder),
    result: subtree(change.result, folder),
    tests: pathsBelow(folder, change.tests ?? []),
    date: change.date,
  };
}

/** A toolchain that was detected inside `folder`, as it works from the top of the repo. */
export function fromTop(folder: string, toolchain: Toolchain): Toolchain {
  if (folder === TOP) return toolchain;
  const { env, typecheck, allow, otherTests } = toolchain;
  const inFolder = (command: string): string => `cd ${shellWord(folder)} && ${command}`;
  const folderGlob = escapeGlob(folder);
  const movedSetup = (spec: SetupSpec | undefined): SetupSpec | undefined =>
    spec && {
      command: inFolder(spec.command),
      files: spec.files.map((glob) => `${folderGlob}/${glob}`),
      folders: spec.folders.map((path) => join(folder, path)),
    };
  const movedTests = <T extends Pick<Toolchain, "test" | "testCommand">>(way: T): T => ({
    ...way,
    test: way.test && { ...way.test, command: inFolder(way.test.command) },
    testCommand: way.testCommand && inFolder(way.testCommand),
  });
  const variables = Object.entries(env ?? {})
    .map(([name, value]) => [name, value.replaceAll("$WORK", () => `$WORK/${folder}`)]);
  return {
    ...movedTests(toolchain),
    ...mapSetups(toolchain, movedSetup),
    env: env && Object.fromEntries(variables),
    otherTests: otherTests?.map(movedTests),
    typecheck: typecheck && inFolder(typecheck),
    allow: [...allow, "cd"],
  };
}

/** A file of the repo as a word of a check's command, whichever folder that runs in. */
export function inWork(path: string): string {
  return `"$WORK"/${shellWord(path)}`;
}
