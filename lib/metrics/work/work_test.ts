import assert from "node:assert/strict";
import { join } from "@std/path";
import { describe, it } from "@std/testing/bdd";
import { remove, writeText } from "../../system/files.ts";
import { git } from "../../system/git/git.ts";
import { initRepo } from "../../system/git/repo.ts";
import { changedPaths } from "../../system/git/tree.ts";
import { tempFolder } from "../../system/places.ts";
import { changedFiles, readableTree } from "./work.ts";

describe("snapshots", () => {
  it("give changed text exactly, and leave out binary files and dependencies", async () => {
    using repo = tempFolder();
    await initRepo(repo.path);
    const commit = async (files: Record<string, string>) => {
      for (const [path, text] of Object.entries(files)) writeText(join(repo.path, path), text);
      await git(repo.path, ["add", "-A"]);
      return await readableTree(repo.path, await git(repo.path, ["write-tree"]));
    };
    const before = await commit({ "a b.js": "é\n", gone: "x", same: "x" });
    remove(join(repo.path, "gone"));
    const after = await commit({
      "a b.js": "ü\n\n",
      bin: "\0",
      empty: "",
      "node_modules/x.js": "x",
      z: "no newline",
    });

    assert.deepEqual(changedPaths(before, after), ["a b.js", "bin", "empty", "gone", "z"]);
    assert.deepEqual(await changedFiles({ before, after }), [
      { path: "a b.js", before: "é\n", after: "ü\n\n" },
      { path: "empty", before: "", after: "" },
      { path: "z", before: "", after: "no newline" },
    ]);
  });
});
