import { stripVTControlCharacters } from "node:util";
import { dirname, join } from "@std/path";
import { oracleFiles } from "../../bench/task.ts";
import type { CheckSpec, OracleSpec } from "../../bench/task_schema.ts";
import { LANGUAGES } from "../../languages/registry.ts";
import type { TestResult } from "../../languages/results/test_identity.ts";
import {
  readPackageResults,
  readResults,
  REPORT_FORMATS,
} from "../../languages/results/test_report.ts";
import { callsRunner } from "../../languages/test_command.ts";
import { capture, type Captured } from "../../sandbox/capture.ts";
import { SERVICES_FOLDER } from "../../sandbox/prelude.ts";
import { isSandboxError } from "../../sandbox/registry.ts";
import type { VerifierRecord } from "../../store/score.ts";
import { allEnded } from "../../system/concurrency.ts";
import type { Environment } from "../../system/environment.ts";
import { copyFiles, exists, makeFolder, remove, writeText } from "../../system/files.ts";
import { git } from "../../system/git/git.ts";
import { tempFolder } from "../../system/places.ts";
import type { Dependencies } from "../../workspace/dependencies.ts";
import { extendWorkspace, taskWorkspace, type Workspace } from "../../workspace/workspace.ts";
import type { ScoredSnapshot } from "../copy/overwrites.ts";
import { checkOutSnapshot, objectFolders, type Scoring } from "../copy/scoring_copy.ts";
import { type CutShort, cutShortBy } from "./cut_short.ts";
import { type PlantedFile, writePlanted } from "./plant.ts";

/**
 * Writes the files that languages give to every check, and returns the variables that name them.
 */
function writeCheckFiles(folder: string): Record<string, string> {
  const variables: Record<string, string> = {};
  for (const { checkFiles = {} } of LANGUAGES) {
    for (const [variable, { name, text }] of Object.entries(checkFiles)) {
      variables[variable] = join(folder, name);
      writeText(variables[variable], text);
    }
  }
  return variables;
}

export interface CheckResult {
  code: number;
  timedOut: boolean;
  /** Null if no report came, or the format has none. */
  tests: TestResult[] | null;
  /** It ran far enough to give a verdict. */
  reported: boolean;
  cutShort?: CutShort;
  /** The hosts that a failed verifier did not reach, as sentences. */
  networkTroubles?: string[];
  log: string;
  /** Where it ran, if it is a verifier. */
  verifier?: VerifierRecord;
}

interface CheckRun {
  result: CheckResult;
  stdout: string;
}

export interface CheckTarget extends Scoring, ScoredSnapshot {
  dependencies: Dependencies | null;
  /** Changes to the oracle's files. */
  planted?: readonly PlantedFile[];
}

/** False if the shell or the sandbox could not start the command, or a signal ended it. */
export function started({ code, output }: Captured): boolean {
  return code < 126 && !isSandboxError(output);
}

const NOT_ON_PATH = [
  /(?:\d|sh|exec): ([\w./+-]+): (?:command )?not found$/,
  /(?:env:|failed to run command) \W?([\w./+-]+)\W?: (?:No such file|Permission denied)/,
];
const NO_SUCH_SCRIPT = /(?:\d|sh|exec): ([^:]+): (?:Permission denied|No such file or directory)$/;

/**
 * The last program that a shell or a wrapper said it could not start.
 * A script is given as a path, with a slash.
 */
export function missingProgram(log: string): string | null {
  return log.split("\n").flatMap((line) => {
    const script = NO_SUCH_SCRIPT.exec(line)?.[1].replace(/^(?!\/)/, "./");
    return NOT_ON_PATH.map((form) => form.exec(line)?.[1]).find(Boolean) ?? script ?? [];
  }).at(-1) ?? null;
}

/** A throwaway copy of the snapshot in `root`, with no network beyond loopback. */
async function scoringWorkspace(
  spec: CheckSpec | OracleSpec,
  target: CheckTarget,
  root: string,
): Promise<Workspace> {
  const { task, submission, snapshot, sandbox, dependencies } = target;
  const work = join(root, "app");
  const diff = join(makeFolder(join(root, "given")), "changes.diff");
  await allEnded([
    checkOutSnapshot(spec, target, work),
    git(submission.gitDir, ["diff", "--no-renames", `--output=${diff}`, submission.base, snapshot]),
  ]);
  const read = [join(root, "given"), ...objectFolders(submission)];
  const workspace = await taskWorkspace(work, {
    task,
    dependencies,
    sandbox,
    network: false,
    read,
  });
  const env = {
    WORK: work,
    BASE: submission.base,
    DIFF: diff,
    ...writeCheckFiles(join(root, "given")),
  };
  return extendWorkspace(workspace, { env });
}

function giveOracle(
  oracle: OracleSpec,
  place: { bench: string; root: string; workspace: Workspace },
): Workspace {
  const hidden = makeFolder(join(place.root, "given", "hidden"));
  const files = oracleFiles(place.bench, oracle.files);
  const under = (path: string): boolean => path.startsWith("hidden/");
  copyFiles(
    join(place.bench, "hidden"),
    hidden,
    files.filter(under).map((path) => path.slice("hidden/".length)),
  );
  copyFiles(place.bench, hidden, files.filter((path) => !under(path)));
  // Node would look for a package.json in the folders above.
  if (!exists(join(hidden, "package.json"))) writeText(join(hidden, "package.json"), "{}");
  return extendWorkspace(place.workspace, { env: { HIDDEN: hidden } });
}

export function readReport(path: string): string | null {
  return exists(path) && Deno.lstatSync(path).isFile ? Deno.readTextFileSync(path) : null;
}

async function runIn(
  { work, env, sandbox, access }: Workspace,
  spec: CheckSpec,
  signal?: AbortSignal,
): Promise<CheckRun> {
  const ran = await capture(
    { argv: ["/bin/sh", "-c", spec.command], cwd: work, env, sandbox, access },
    { seconds: spec.timeoutSeconds, signal },
  );
  const report = readReport(env.REPORT);
  const { code, timedOut } = ran;
  const [stdout, output] = [ran.stdout, ran.output].map((text) => stripVTControlCharacters(text));
  const tests = await readPackageResults(spec.format, { folder: env.REPORT, work }) ??
    await readResults(spec.format, { report, stdout, code, work });
  const reported = !timedOut && (spec.format === "exit" ? started(ran) : tests !== null);
  const log = [
    `$ ${spec.command}`,
    (REPORT_FORMATS[spec.format].plainOutput?.(output) ?? output).trimEnd(),
    ...(tests ?? []).map(({ outcome, name }) => `${outcome.padEnd(7)} ${name}`),
    ...spec.format === "junit" && tests?.some(({ outcome }) => outcome === "failed")
      ? [report?.slice(0, 200_000)]
      : [],
    timedOut ? `ended after ${spec.timeoutSeconds} s` : `exit ${code}`,
  ].filter(Boolean).join("\n") + "\n";
  const cutShort = code === 0 ? undefined : cutShortBy(ran, { folder: dirname(work), report });
  return { result: { code, timedOut, tests, reported, cutShort, log }, stdout };
}

/** A throwaway copy that is ready for a check. A later run finds what an earlier one built. */
export interface CheckCopy extends Disposable, AsyncDisposable {
  work: string;
  run(check: CheckSpec, variables?: Environment): Promise<CheckRun>;
}

export async function openCopy(
  spec: CheckSpec | OracleSpec,
  target: CheckTarget,
): Promise<CheckCopy> {
  const root = tempFolder();
  let workspace: Workspace;
  try {
    workspace = await scoringWorkspace(spec, target, root.path);
    if ("files" in spec) {
      workspace = giveOracle(spec, { bench: target.task.root, root: root.path, workspace });
    }
    for (const file of target.planted ?? []) writePlanted(file, workspace.env[file.variable]);
  } catch (error) {
    root[Symbol.dispose]();
    throw error;
  }

  function run(check: CheckSpec, variables?: Environment): Promise<CheckRun> {
    // Each run has a report of its own, and services with no data.
    const report = join(makeFolder(join(workspace.tmp, crypto.randomUUID())), "report");
    remove(join(workspace.tmp, SERVICES_FOLDER));
    // A runner that we do not know may wait for keys unless it is told that this is CI.
    const isCi = !callsRunner(check.command) && !("CI" in workspace.env);
    const env = { ...isCi && { CI: "1" }, ...variables, REPORT: report };
    return runIn(extendWorkspace(workspace, { env }), check, target.signal);
  }
  return { ...root, work: workspace.work, run };
}

/**
 * Runs a suite, typecheck or oracle in a copy of its own, so that one cannot tamper with another.
 */
export async function runCheck(
  spec: CheckSpec | OracleSpec,
  target: CheckTarget,
): Promise<CheckResult> {
  await using copy = await openCopy(spec, target);
  const { result } = await copy.run(spec);
  return result;
}
