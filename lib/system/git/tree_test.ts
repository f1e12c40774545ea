import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { repoWith } from "../../../tests/support/repos.ts";
import { git } from "./git.ts";
import { changedPaths, treeAt } from "./tree.ts";

describe("a commit's tree", () => {
  it("differs from another in the paths that git names", async () => {
    const files = { same: "1", edited: "1", gone: "1", "run.sh": "1", becomes: "1" };
    const { path, commits } = await repoWith({
      "Start": files,
      "Delete": { gone: null, becomes: null },
      "Edit": { edited: "2", "becomes/a\tb c": "1" },
    });
    await git(path, ["update-index", "--chmod=+x", "run.sh"]);
    await git(path, ["commit", "-qm", "Make it executable"]);
    assert.deepEqual(
      changedPaths(await treeAt(path, commits[0]), await treeAt(path, "HEAD")),
      ["becomes", "becomes/a\tb c", "edited", "gone", "run.sh"],
    );
  });

  it("is read anew when it is named by a branch", async () => {
    const { path } = await repoWith({ One: { one: "1" }, Two: { two: "2" } });
    assert.deepEqual((await treeAt(path, "main")).paths, ["one", "two"]);
    await git(path, ["reset", "-q", "HEAD^"]);
    assert.deepEqual((await treeAt(path, "main")).paths, ["one"]);
  });
});
