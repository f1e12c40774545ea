import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { repoWith } from "../../../tests/support/repos.ts";
import { changesBetween, readPatch } from "./diff.ts";
import { git } from "./git.ts";

const LONG = "one\ntwo\nthree\nfour\n";
const { path: repo, commits } = await repoWith({
  Before: { "a b.txt": "a\n-- x\nb", gone: "x\n", old: LONG },
  After: { "a b.txt": "a\n++ y\nc", gone: null, old: null, new: LONG, ":né": "é\n", bin: "\0" },
});

describe("the changes between two commits", () => {
  const rows = async (options) =>
    (await changesBetween(repo, commits, options))
      .map(({ oldPath, path, oldMode, mode, lines }) => [oldPath, path, oldMode, mode, lines]);

  it("have each file's paths, modes and changed lines", async () => {
    assert.deepEqual(await rows({ renames: true }), [
      [":né", ":né", null, "100644", 1],
      ["a b.txt", "a b.txt", "100644", "100644", 4],
      ["bin", "bin", null, "100644", 0],
      ["gone", "gone", "100644", null, 1],
      ["old", "new", "100644", "100644", 0],
    ]);
  });

  it("count a moved file as deleted and added, unless renames are asked for", async () => {
    assert.deepEqual((await rows()).slice(-2), [
      ["new", "new", null, "100644", 4],
      ["old", "old", "100644", null, 4],
    ]);
  });
});

describe("a patch", () => {
  const added = (text) =>
    readPatch(text).map(({ path, added }) => [path, added.map(Object.values)]);
  const patch = () => git(repo, ["diff", "--binary", ...commits, "--", "a b.txt", "bin", "gone"]);
  const EXPECTED = [["a b.txt", [[2, "++ y"], [3, "c"]]], ["bin", []], ["gone", []]];

  it("is not split at a line that looks like a file's header", async () => {
    assert.deepEqual(added(await patch()), EXPECTED);
  });

  it("gives what it has if it was cut short", async () => {
    assert.deepEqual(added((await patch()).split("\n+c")[0]), [["a b.txt", [[2, "++ y"]]]]);
  });
});
