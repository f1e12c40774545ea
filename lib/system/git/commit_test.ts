import assert from "node:assert/strict";
import { join } from "@std/path";
import { describe, it } from "@std/testing/bdd";
import { remove, writeText } from "../files.ts";
import { git, initRepo } from "./git.ts";
import { differingPaths, entriesOf, readCommit, resetIndex, writeCommit } from "./commit.ts";
import { tempFolder } from "../places.ts";

async function commitFiles(repo, files) {
  for (const [path, text] of Object.entries(files)) writeText(join(repo, path), text);
  await git(repo, ["add", "-A"]);
  await git(repo, ["commit", "-qm", "Change"]);
  return await git(repo, ["rev-parse", "HEAD"]);
}

describe("a commit", () => {
  it("is written as git writes it", async () => {
    using repo = tempFolder();
    await initRepo(repo.path);
    const parent = await commitFiles(repo.path, { "a.txt": "a" });
    const tree = await git(repo.path, ["write-tree"]);
    const message = 'Snapshot: main\n\nVerbatim: ["naïve.txt"]';
    const id = writeCommit(join(repo.path, ".git"), { tree, parents: [parent], message });
    await git(repo.path, ["fsck", "--strict", id]);
    assert.equal(id, await git(repo.path, ["commit-tree", tree, "-p", parent, "-m", message]));
    assert.deepEqual(await readCommit(repo.path, id), { parents: [parent], message });
  });

  it("differs from another in the paths that git names", async () => {
    using repo = tempFolder();
    await initRepo(repo.path);
    const files = { same: "1", edited: "1", gone: "1", "run.sh": "1", becomes: "1" };
    const before = await commitFiles(repo.path, files);
    for (const path of ["gone", "becomes"]) remove(join(repo.path, path));
    Deno.chmodSync(join(repo.path, "run.sh"), 0o755);
    const after = await commitFiles(repo.path, { edited: "2", "becomes/a\tb c": "1" });
    assert.deepEqual(
      differingPaths(await entriesOf(repo.path, before), await entriesOf(repo.path, after)),
      ["becomes", "becomes/a\tb c", "edited", "gone", "run.sh"],
    );
  });

  it("is read anew when it is named by a branch", async () => {
    using repo = tempFolder();
    await initRepo(repo.path);
    await commitFiles(repo.path, { one: "1" });
    assert.equal((await entriesOf(repo.path, "main")).size, 1);
    await commitFiles(repo.path, { two: "2" });
    assert.equal((await entriesOf(repo.path, "main")).size, 2);
  });

  it("gives the same index from memory as from git", async () => {
    using repo = tempFolder();
    await initRepo(repo.path);
    const base = await commitFiles(repo.path, { kept: "1", edited: "1" });
    for (const text of ["2", "3"]) {
      writeText(join(repo.path, "edited"), text);
      await git(repo.path, ["add", "-A"]);
      await resetIndex(join(repo.path, ".git"), base);
      assert.equal(await git(repo.path, ["status", "--porcelain"]), " M edited");
    }
  });
});
