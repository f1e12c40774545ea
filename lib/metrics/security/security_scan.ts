import { isOtherCode, isShippedScript } from "../../languages/file_kinds.ts";
import type { IsTest } from "../../languages/test_files.ts";
import { type GitTree, isSameIn } from "../../system/git/tree.ts";
import type { CodeFinding } from "../finding.ts";
import { beyondReference } from "../work/beyond_reference.ts";
import type { ChangedFile } from "../work/change.ts";
import { changedFiles, readableTree, type WorkerCommit } from "../work/work.ts";
import type { UnsafeLine } from "./asked_first.ts";
import { scanCode } from "./code_scan.ts";
import { scanSecrets } from "./secret_scan.ts";

export interface SecurityScan {
  findings: CodeFinding[];
  /** The text of each finding's line, in the same order. */
  lines: (UnsafeLine & { kind: string })[];
  /** The code scanner reads the language of all that was changed. */
  codeScanned: boolean;
}

interface ScannedWork {
  before: GitTree;
  after: GitTree;
  isTest: IsTest;
  commits: readonly WorkerCommit[];
}

/**
 * Scans the result for secrets and unsafe code. Scans the worker's commits for secrets too, in
 * their messages and in files that were cleaned later.
 */
export async function scanWork(
  work: ScannedWork,
  options: { secrets: readonly string[]; sandboxed: boolean },
): Promise<SecurityScan> {
  const files = await changedFiles(work);
  const scan: SecurityScan = {
    findings: [],
    lines: [],
    codeScanned: !files.some(({ path }) => isOtherCode(path)),
  };
  const add = (finding: CodeFinding, among: readonly ChangedFile[]): void => {
    const { after } = among.find(({ path }) => path === finding.file)!;
    const text = after.split("\n")[finding.line! - 1];
    scan.findings.push(finding);
    scan.lines.push({ kind: finding.kind, file: finding.file, text });
  };
  const scripts = files.filter(({ path }) => isShippedScript(path) && !work.isTest(path));
  for (const finding of await scanSecrets(files, options.secrets)) add(finding, files);
  for (const finding of await scanCode(scripts, { sandboxed: options.sandboxed })) {
    add(finding, files);
  }

  for (const { id, message } of work.commits) {
    const messages = [{ path: `commit ${id.slice(0, 12)}`, before: "", after: message }];
    for (const finding of await scanSecrets(messages, options.secrets)) add(finding, messages);
    const tree = await readableTree(work.after.gitDir, id);
    const needsScan = (path: string): boolean =>
      !isSameIn(path, tree, work.after) &&
      !scan.findings.some(({ kind, file }) => kind === "secret" && file === path);
    const committed = await changedFiles({ before: work.before, after: tree }, needsScan);
    for (const finding of await scanSecrets(committed, options.secrets)) {
      add({ ...finding, detail: `${finding.detail}, in commit ${id.slice(0, 12)}` }, committed);
    }
  }
  return scan;
}

/** A scan without what the same rule finds in the same file of the reference solution. */
export function scanBeyondReference(
  scan: SecurityScan,
  ofReference: readonly CodeFinding[],
): SecurityScan {
  const findings = beyondReference(
    scan.findings,
    ofReference,
    (theirs, ours) => theirs.file === ours.file && theirs.detail === ours.detail,
  );
  const lines = scan.lines.filter((_, index) => findings.includes(scan.findings[index]));
  return { ...scan, findings, lines };
}
