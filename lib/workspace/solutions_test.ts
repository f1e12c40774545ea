import assert from "node:assert/strict";
import { join } from "@std/path";
import { describe, it } from "@std/testing/bdd";
import { writeText } from "../system/files.ts";
import { git } from "../system/git/git.ts";
import { tempFolder } from "../system/places.ts";
import { patchedSubmission, referencePatches, solutionPatches } from "./solutions.ts";

const patchText = (from, to) => `--- a/n.txt\n+++ b/n.txt\n@@ -1 +1 @@\n-${from}\n+${to}\n`;

/** The reference counts from 0 to 1 and then to 2. Its second patch was saved on Windows. */
function countingTask(root) {
  writeText(join(root, "repo/n.txt"), "0\n");
  writeText(join(root, "1.patch"), patchText(0, 1));
  writeText(join(root, "2.patch"), patchText(1, 2).replaceAll("\n", "\r\n"));
  const milestones = [1, 2].map((number) => ({ reference: join(root, `${number}.patch`) }));
  return { root, repo: { folder: "repo" }, milestones };
}

describe("a solution", () => {
  it("replaces the reference at its milestone, or lies on top of it", () => {
    const task = { root: "/b", milestones: [{ reference: "/1" }, { reference: "/2" }] };
    assert.deepEqual(solutionPatches(task, { patch: "s", on: "base" }), [["/1"], ["/b/s"]]);
    assert.deepEqual(
      solutionPatches(task, { patch: "s", on: "reference", milestone: 1 }),
      [["/1", "/b/s"]],
    );
  });

  it("gives a snapshot for each milestone, each on top of the one before", async () => {
    using root = tempFolder();
    const task = countingTask(root.path);
    using submission = await patchedSubmission(task, referencePatches(task));
    const { gitDir, base, snapshots, isReference } = submission;
    assert.equal(await git(gitDir, ["show", ...snapshots.map((id) => `${id}:n.txt`)]), "1\n2");
    const history = await git(gitDir, ["rev-list", "--reverse", snapshots[1]]);
    assert.deepEqual(history.split("\n"), [base, ...snapshots]);
    assert.equal(isReference, true);
  });

  it("names the patch that does not apply", async () => {
    using root = tempFolder();
    const patches = [[join(root.path, "2.patch")]];
    await assert.rejects(
      patchedSubmission(countingTask(root.path), patches),
      /2\.patch does not apply/,
    );
  });
});
