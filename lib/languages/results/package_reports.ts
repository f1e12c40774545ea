import { basename, dirname, join } from "@std/path";
import { exists, isFolder, walk } from "../../system/files.ts";
import { PACKAGE_REPORT } from "../packages.ts";
import type { TestResult } from "./test_identity.ts";
import { readResults } from "./test_report.ts";

/** Names a test's file from the top of the repo, so that two packages have no namesakes. */
function inPackage(test: TestResult, folder: string, work: string): TestResult {
  const { file, group } = test;
  if ((file ?? group).startsWith(`${folder}/`)) return test;
  if (file) return { ...test, file: join(folder, file) };
  const groupIsFile = /\.\w+$/.test(group) && exists(join(work, folder, group));
  return groupIsFile ? { ...test, group: join(folder, group) } : { ...test, file: folder };
}

/** The tests of a check that made `$REPORT` a folder, with a report for each package; else null. */
export async function readPackageResults(
  format: string,
  { folder, work }: { folder: string; work: string },
): Promise<TestResult[] | null> {
  if (!isFolder(folder) || Deno.lstatSync(folder).isSymlink) return null;
  const reports = walk(folder)
    .filter((path) =>
      basename(path) === PACKAGE_REPORT && Deno.lstatSync(join(folder, path)).isFile
    );
  const packages = [];
  for (const path of reports.sort()) {
    const report = Deno.readTextFileSync(join(folder, path));
    const tests = await readResults(format, { report, stdout: "", work });
    if (tests) packages.push(tests.map((test) => inPackage(test, dirname(path), work)));
  }
  return packages.length > 0 ? packages.flat() : null;
}
