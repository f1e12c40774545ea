// One command that runs the tests of several packages. Each writes its own report, as
// $REPORT/FOLDER/report.
import { simpleCommands } from "../system/shell_syntax.ts";
import { shellWord } from "../system/text.ts";
import type { TestRun } from "./toolchain.ts";

export const PACKAGE_REPORT = "report";

export interface PackageRun extends TestRun {
  /** From the top of the repo. */
  folder: string;
}

const LINE_END = ") || failed=1";

/** Reads a line that `lineFor` wrote. Null for any other. */
function readLine(line: string): { steps: string; folder: string } | null {
  if (!line.startsWith('(cd "$WORK"/') || !line.endsWith(LINE_END)) return null;
  const [{ words: [, path] }] = simpleCommands(line);
  return { steps: line.slice(1, -LINE_END.length), folder: path.slice("$WORK/".length) };
}

function lineFor({ folder, command, format }: PackageRun): string {
  const reports = `"$REPORT"/${shellWord(folder)}`;
  const steps = [
    `cd "$WORK"/${shellWord(folder)}`,
    `mkdir -p ${reports}`,
    `REPORT=${reports}/${PACKAGE_REPORT}`,
    ...format === "tap" ? ['exec >"$REPORT"'] : [],
    command,
  ];
  return `(${steps.join(" && ")}${LINE_END}`;
}

/** Runs `first`, then every package, even after one has failed. */
export function eachPackage(first: readonly string[], runs: readonly PackageRun[]): string {
  const start = first.length > 0 ? [`${first.join(" && ")} || exit`] : [];
  return [...start, ...runs.map(lineFor), 'exit "${failed:-0}"'].join("\n");
}

/**
 * Of a command by `eachPackage`, the part that runs the package in which `path` lies. It ends in
 * the runner's call, so arguments can be added. Any other command stays as it is.
 */
export function commandForFile(command: string, path: string): string {
  const lines = command.split("\n");
  const [own] = lines.flatMap((line) => readLine(line) ?? [])
    .filter(({ folder }) => path.startsWith(`${folder}/`)).sort((a, b) =>
      b.folder.length - a.folder.length
    );
  if (!own) return command;
  const first = /^(.*) \|\| exit$/.exec(lines[0])?.[1];
  return first ? `${first} && ${own.steps}` : own.steps;
}

/**
 * Changes each package's call of its runner, in a command by `eachPackage`. A package for which
 * `change` gives null is left out. Any other command is one call, with no folder.
 */
export function mapCalls(
  command: string,
  change: (call: string, folder?: string) => string | null,
): string | null {
  const lines = command.split("\n");
  if (!lines.some(readLine)) return change(command);
  const changed = lines.flatMap((line) => {
    const own = readLine(line);
    if (!own) return [line];
    const call = change(own.steps, own.folder);
    return call === null ? [] : [`(${call}${LINE_END}`];
  });
  return changed.some(readLine) ? changed.join("\n") : null;
}
