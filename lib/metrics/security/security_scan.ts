import type { CodeFinding } from "../finding.ts";
import type { UnsafeLine } from "./asked_first.ts";
import { beyondReference } from "../work/beyond_reference.ts";
import type { ChangedFile } from "../work/change.ts";
import { scanCode } from "./code_scan.ts";
import { isOtherCode, isShippedScript } from "../../languages/file_kinds.ts";
import { scanSecrets } from "./secret_scan.ts";
import { changedFiles, type Commit, type Tree, treeAt } from "../work/snapshots.ts";

export interface SecurityScan {
  findings: CodeFinding[];
  /** The text of each finding's line, in the same order. */
  lines: (UnsafeLine & { kind: string })[];
  /** The code scanner reads the language of all that was changed. */
  codeScanned: boolean;
}

interface ScannedWork {
  before: Tree;
  after: Tree;
  commits: readonly Commit[];
}

/**
 * Scans the result for secrets and unsafe code. Scans the worker's commits for secrets too, in
 * their messages and in files that were cleaned later.
 */
export async function scanWork(
  repo: string,
  work: ScannedWork,
  options: { secrets: readonly string[]; sandboxed: boolean },
): Promise<SecurityScan> {
  const files = await changedFiles(repo, work);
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
  const scripts = files.filter(isShippedScript);
  for (const finding of await scanSecrets(files, options.secrets)) add(finding, files);
  for (const finding of await scanCode(scripts, { sandboxed: options.sandboxed })) {
    add(finding, files);
  }

  for (const { id, message } of work.commits) {
    const messages = [{ path: `commit ${id.slice(0, 12)}`, before: "", after: message }];
    for (const finding of await scanSecrets(messages, options.secrets)) add(finding, messages);
    const tree = await treeAt(repo, id);
    const needsScan = (path: string): boolean =>
      tree.get(path) !== work.after.get(path) &&
      !scan.findings.some(({ kind, file }) => kind === "secret" && file === path);
    const committed = await changedFiles(repo, { before: work.before, after: tree }, needsScan);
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
