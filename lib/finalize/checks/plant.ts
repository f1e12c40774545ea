import { basename, join } from "@std/path";
import { oracleFiles } from "../../bench/task.ts";
import type { OracleSpec } from "../../bench/task_schema.ts";
import { sourceOfInlineTests } from "../../languages/inline_tests.ts";
import type { Language, Planting } from "../../languages/language.ts";
import { commandForFile } from "../../languages/packages.ts";
import { LANGUAGES, withTestFiles } from "../../languages/registry.ts";
import type { TestIdentity } from "../../languages/results/test_identity.ts";
import { splitCase } from "../../languages/test_names.ts";
import { readTextIfAny, walk, writeText } from "../../system/files.ts";
import { andSteps, soleCommand } from "../../system/shell_syntax.ts";
import { clearWay } from "../../workspace/checkout.ts";

/** A hidden file with one more test at its end. */
export interface PlantedFile {
  /** The variable that names the file's folder in a check. */
  folder: "WORK" | "HIDDEN";
  path: string;
  text: string;
  /** The end of `text` that the hidden file lacks. */
  addition: string;
}

/** Puts a planted file into a check's folder. Inline tests join the source that has the others. */
export function writePlanted({ path, text, addition }: PlantedFile, folder: string): void {
  const source = sourceOfInlineTests(path);
  const whole = source ? `${readTextIfAny(join(folder, source)) ?? ""}${addition}` : text;
  writeText(clearWay(folder, source ?? path), whole);
}

/** A hidden test that must fail, and the oracle that runs it. */
export interface Plant {
  /** Random, so that no solution can know it. */
  name: string;
  /** What it says when it fails. */
  message: string;
  file: PlantedFile;
  oracle: OracleSpec;
  /** The oracle runs just this test and its companion, and so is quick. */
  isNarrowed: boolean;
}

interface HiddenFile extends Pick<PlantedFile, "folder" | "path"> {
  source: string;
  language: Language;
  planting: Planting;
}

function hiddenFiles({ overlay, files }: OracleSpec, bench: string): HiddenFile[] {
  const found = (folder: PlantedFile["folder"], path: string, inBench: string): HiddenFile[] => {
    const language = LANGUAGES.find(({ extension }) => extension.test(path));
    const whole = join(bench, inBench);
    if (!language?.planting || !Deno.lstatSync(whole).isFile) return [];
    const source = Deno.readTextFileSync(whole);
    return [{ folder, path, language, planting: language.planting, source }];
  };
  return [
    ...overlay
      ? walk(join(bench, overlay)).flatMap((path) => found("WORK", path, join(overlay, path)))
      : [],
    ...oracleFiles(bench, files).flatMap((path) =>
      found("HIDDEN", path.replace(/^hidden\//, ""), path)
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

/** The runner is the command's last step. One in a pipe or a script cannot be given arguments. */
function narrowed(command: string, host: HiddenFile, titles: readonly string[]): string | null {
  const steps = andSteps(commandForFile(command, host.path));
  const call = steps.pop()!;
  const selecting = soleCommand(call) && host.language.selectTests?.(call, titles);
  if (!selecting) return null;
  const isGiven = host.folder === "HIDDEN" || call.includes(host.path);
  const last = isGiven ? selecting : withTestFiles(host.language, selecting, [host.path]);
  return [...steps, last].join(" && ");
}

/**
 * Plants a test beside `companion`, a hidden test that passed. The companion runs too, since a
 * shortcut may act only once the worker's code is called.
 * Null if no hidden file is in a language that we know.
 */
export function plantIn(oracle: OracleSpec, bench: string, companion?: TestIdentity): Plant | null {
  const host = hostOf(hiddenFiles(oracle, bench), oracle.command, companion);
  if (!host) return null;
  const { folder, path, source, planting } = host;
  const name = `test_${crypto.randomUUID().slice(0, 8)}`;
  const message = `${name} must fail`;
  const addition = `\n\n${planting.failingTest({ name, message, source })}\n`;
  const command = narrowed(oracle.command, host, companion ? [name, titleOf(companion)] : [name]);
  return {
    name,
    message,
    file: { folder, path, text: source + addition, addition },
    oracle: { ...oracle, command: command ?? oracle.command },
    isNarrowed: command !== null,
  };
}
