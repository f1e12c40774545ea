import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { scratch } from "../../../tests/support/flowbench.ts";
import { repoWith } from "../../../tests/support/repos.ts";
import { addWord, START } from "../../../tests/support/shell_history.ts";
import { writeFiles } from "../../../tests/support/tiny_bench.ts";
import { git } from "../../system/git/git.ts";
import { Candidates } from "./candidates.ts";
import { openHistory } from "./history.ts";

async function commit(path, message, files) {
  writeFiles(path, files);
  await git(path, ["add", "-A"]);
  await git(path, ["commit", "-q", "-m", message]);
}

/** Merges a new branch, on which `work` has committed. */
async function merge(path, branch, work) {
  const onto = await git(path, ["branch", "--show-current"]);
  await git(path, ["checkout", "-q", "-b", branch]);
  await work();
  await git(path, ["checkout", "-q", onto]);
  await git(path, ["merge", "-q", "--no-ff", "-m", `Merge ${branch}`, branch]);
}

describe("screening", () => {
  it("keeps a merged branch, and not a large change, a bundle or one elsewhere", async () => {
    const { path } = await repoWith({
      "Start": START,
      "Large": { ...addWord("one"), "src/one.sh": "true\n".repeat(11) },
      "Elsewhere": addWord("two", "tools"),
    });
    const mergeWord = (word) => merge(path, word, () => commit(path, word, addWord(word)));
    await mergeWord("three");
    await merge(path, "stable", async () => {
      await mergeWord("four");
      await mergeWord("five");
    });
    const history = await openHistory(path, { scratch: scratch() });
    const verdicts = {};
    const candidates = new Candidates(history, { maxLines: 10, paths: ["src"], last: Infinity });
    for await (const { commits: [{ subject }], unfit } of candidates) {
      verdicts[subject] = unfit?.reason ?? "kept";
    }
    assert.deepEqual(verdicts, {
      "Merge stable": "several_changes",
      "Merge three": "kept",
      "Elsewhere": "outside_path",
      "Large": "too_large",
      "Start": "no_parent",
    });
  });
});
