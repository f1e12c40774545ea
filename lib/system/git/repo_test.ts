import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { repoWith } from "../../../tests/support/repos.ts";
import { commitIndex, readBranches, readCommit, writeBranches } from "./repo.ts";

describe("a commit of ours", () => {
  it("keeps its message and parents, under a branch that git finds", async () => {
    const { path, commits: parents } = await repoWith({ One: { a: "1" }, Two: { a: "2" } });
    const message = 'Snapshot: main\n\nVerbatim: ["naïve.txt"]';
    const id = await commitIndex(path, { parents, message });
    await writeBranches(path, { "worker/try": id });
    assert.deepEqual(await readCommit(path, "worker/try"), { parents, message });
    assert.deepEqual([...await readBranches(path)], [["main", parents[1]], ["worker/try", id]]);
  });
});
