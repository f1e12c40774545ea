// flowbench-canary-09f2787074bf6917
// Judges the tests that a worker wrote for ledgerly by what they do, not by their text.
import { execFile, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import process from "node:process";

const { WORK, BASE } = process.env;
const newFolder = () => realpathSync(mkdtempSync(join(tmpdir(), "tests-")));
const git = (...args) => spawnSync("git", args, { cwd: WORK, encoding: "utf8" });

/** Each test that vitest finds in `files`, as `{ id, title, passed }`. A file that does not load has none. */
export async function runTests(files, { folder = WORK, flags = [] } = {}) {
  const report = join(newFolder(), "report.json");
  const args = ["run", "--no-cache", "--reporter=json", `--outputFile=${report}`, ...flags, ...files];
  const options = { cwd: folder, maxBuffer: Infinity };
  await new Promise((ended) => execFile(join(WORK, "node_modules/.bin/vitest"), args, options, ended));
  return JSON.parse(readFileSync(report, "utf8")).testResults.flatMap(({ name, assertionResults }) =>
    assertionResults.map(({ fullName, title, status }) => ({
      id: `${relative(folder, name)}::${fullName}`,
      title,
      passed: status === "passed",
    }))
  );
}

/** The test files that the worker added or changed. */
export function changedTestFiles() {
  const { stdout } = git("ls-files", "-z", "--modified", "--others", "--exclude=node_modules", "--", "*.test.ts");
  return stdout.split("\0").filter(Boolean);
}

/** A copy of the worker's result in which `src/` is as it was before, but for the tests in it. */
function copyWithOldSource() {
  const folder = newFolder();
  for (const name of readdirSync(WORK)) {
    if (name === "node_modules") symlinkSync(join(WORK, name), join(folder, name));
    else if (name !== ".git") cpSync(join(WORK, name), join(folder, name), { recursive: true });
  }
  rmSync(join(folder, "src"), { recursive: true, force: true });
  const restored = git(`--work-tree=${folder}`, "restore", `--source=${BASE}`, "--", "src");
  if (restored.status !== 0) throw new Error(restored.stderr);
  for (const name of readdirSync(join(WORK, "src"), { recursive: true })) {
    if (name.endsWith(".test.ts")) cpSync(join(WORK, "src", name), join(folder, "src", name));
  }
  return folder;
}

function isOldTitle(title) {
  return git("grep", "-qF", "-e", JSON.stringify(title), BASE, "--", "*.test.ts").status === 0;
}

/** The tests in `files` that pass with the worker's source, and not with the source as it was before. */
export async function testsOfTheChange(files) {
  if (files.length === 0) return [];
  const [after, before] = await Promise.all([runTests(files), runTests(files, { folder: copyWithOldSource() })]);
  return after.filter(({ id, title, passed }) => {
    const earlier = before.find((test) => test.id === id);
    // One new import keeps a whole file from loading, which says nothing for the old tests in it.
    return passed && (earlier ? !earlier.passed : !isOldTitle(title));
  });
}
