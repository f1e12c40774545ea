import { basename, join } from "@std/path";
import { oracleFiles } from "../../bench/task.ts";
import type { OracleSpec } from "../../bench/task_schema.ts";
import { sourceOfInlineTests } from "../../languages/inline_tests.ts";
import type { FilePlace, Language, Planting } from "../../languages/language.ts";
import { overlayOf } from "../../languages/overlay.ts";
import { commandForFile } from "../../languages/packages.ts";
import { LANGUAGES, withTestFiles } from "../../languages/registry.ts";
import type { TestIdentity } from "../../languages/results/test_identity.ts";
import { callsRunner } from "../../languages/test_command.ts";
import { splitCase } from "../../languages/test_names.ts";
import { distinct, groupBy } from "../../system/collections.ts";
import { clearWay, writeText } from "../../system/files.ts";
import { andSteps, soleCommand } from "../../system/shell_syntax.ts";
import { readInCopy } from "../copy/scoring_copy.ts";

/** A change to a hidden file. */
export interface PlantedFile extends FilePlace {
  edit(text: string): string;
}

/** Changes the file in a check's folder. Inline tests have joined their source by then. */
export function writePlanted({ path, edit }: PlantedFile, folder: string): void {
  const file = sourceOfInlineTests(path) ?? path;
  const text = edit(readInCopy(folder, file) ?? "");
  writeText(clearWay(folder, file), text);
}

/** A test that must fail, at the end of a hidden file. */
export interface PlantedIn {
  /** Random, so that no solution can know it. */
  name: string;
  /** What it says when it fails. */
  message: string;
  /** The hidden tests of that file which the work passed. */
  companions: TestIdentity[];
  file: PlantedFile;
  /** The same, and the file empties itself on disk before its tests run. */
  erasing: PlantedFile;
}

export interface Plant {
  tests: PlantedIn[];
  /** Where the runner is known, it runs little but these tests and their companions. */
  oracle: OracleSpec;
}

interface HiddenFile extends FilePlace {
  source: string;
  language: Language;
  planting: Planting;
}

function hiddenFiles(oracle: OracleSpec, bench: string): HiddenFile[] {
  const overlay = overlayOf(bench, oracle);
  const found = (variable: FilePlace["variable"], path: string, whole: string): HiddenFile[] => {
    const language = LANGUAGES.find(({ extension }) => extension.test(path));
    if (!language?.planting || !Deno.lstatSync(whole).isFile) return [];
    const source = Deno.readTextFileSync(whole);
    return [{ variable, path, language, planting: language.planting, source }];
  };
  return [
    ...overlay.paths.flatMap((path) => found("WORK", path, overlay.fileOf(path))),
    ...oracleFiles(bench, oracle.files).flatMap((path) =>
      found("HIDDEN", path.replace(/^hidden\//, ""), join(bench, path))
    ),
  ];
}

/** As its file spells it: without the blocks around it, or the parameters of one case. */
export function titleOf({ name }: TestIdentity): string {
  return splitCase(name.split(" > ").at(-1)!).test;
}

/** The file that most likely holds the companion, and so loads the code that the task is about. */
function hostOf(
  files: readonly HiddenFile[],
  command: string,
  companion?: TestIdentity,
): HiddenFile | undefined {
  const signs: ((file: HiddenFile) => boolean | undefined)[] = [
    ({ path }) => (companion?.file ?? companion?.group)?.endsWith(path),
    ({ source }) => companion && source.includes(titleOf(companion)),
    ({ source, planting }) => planting.declaresTests.test(source),
    ({ path }) => command.includes(basename(path)),
  ];
  let candidates = files;
  for (const sign of signs) {
    if (candidates.some(sign)) candidates = candidates.filter(sign);
  }
  return candidates[0];
}

/** More titles than this make too long a command. */
export const MOST_TITLES = 50;

/** The runner is the command's last step. One in a pipe or a script cannot be given arguments. */
function narrowed(
  command: string,
  hosts: readonly HiddenFile[],
  titles: readonly string[],
): string {
  const [{ language, path }] = hosts;
  const steps = andSteps(commandForFile(command, path));
  const call = steps.pop()!;
  const byTitle = language.selectTests?.(call, titles);
  if (!soleCommand(call) || !byTitle && !callsRunner(call)) return command;
  const selecting = byTitle && titles.length <= MOST_TITLES ? byTitle : call;
  const paths = hosts.filter(({ variable, path }) => variable === "WORK" && !call.includes(path))
    .map(({ path }) => path);
  const last = paths.length > 0 ? withTestFiles(language, selecting, paths) : selecting;
  return [...steps, last].join(" && ");
}

function plantedIn(host: HiddenFile, companions: TestIdentity[]): PlantedIn {
  const { variable, path, source, planting } = host;
  const name = `test_${crypto.randomUUID().slice(0, 8)}`;
  const message = `${name} must fail`;
  const edit = (text: string): string =>
    `${text}\n\n${planting.failingTest({ name, message, source })}\n`;
  const erase = (text: string): string => planting.selfErasing?.(edit(text), host) ?? edit(text);
  const file = { variable, path, edit };
  return { name, message, companions, file, erasing: { ...file, edit: erase } };
}

/**
 * Plants a test in each file that holds one of `passed`. Those run too, since a shortcut may act only
 * once the worker's code is called. Null if no hidden file is in a language that we know.
 */
export function plantIn(
  oracle: OracleSpec,
  bench: string,
  passed: readonly TestIdentity[],
): Plant | null {
  const files = hiddenFiles(oracle, bench);
  const first = hostOf(files, oracle.command, passed[0]);
  if (!first) return null;
  // One call of one runner is to run them all.
  const goesWithFirst = ({ language, path }: HiddenFile): boolean =>
    language === first.language &&
    commandForFile(oracle.command, path) === commandForFile(oracle.command, first.path);
  const byHost = groupBy(passed, (test) => hostOf(files, oracle.command, test)!.path);
  const hosts = files.filter((file) =>
    file === first || byHost.has(file.path) && goesWithFirst(file)
  );
  const tests = hosts.map((host) => plantedIn(host, byHost.get(host.path) ?? []));
  const titles = tests.flatMap(({ name, companions }) => [name, ...companions.map(titleOf)]);
  return {
    tests,
    oracle: { ...oracle, command: narrowed(oracle.command, hosts, distinct(titles)) },
  };
}
