import assert from "node:assert/strict";
import { join } from "@std/path";
import { describe, it } from "@std/testing/bdd";
import { walk, writeText } from "../system/files.ts";
import { git } from "../system/git/git.ts";
import { initRepo } from "../system/git/repo.ts";
import { tempFolder } from "../system/places.ts";
import { borrowingRepo, checkOut, exclude, layOver } from "./checkout.ts";

async function smallRepo(folder) {
  writeText(join(folder, "src/a.js"), "a\n");
  await initRepo(folder);
  await git(folder, ["add", "-A"]);
  await git(folder, ["commit", "-qm", "Start"]);
  const commit = await git(folder, ["rev-parse", "HEAD"]);
  return { gitDir: join(folder, ".git"), commit, name: "app" };
}

describe("a work copy", () => {
  it("starts clean, and its commits do not reach the task's repo", async () => {
    using root = tempFolder();
    const repo = await smallRepo(join(root.path, "repo"));
    const before = walk(repo.gitDir);
    const work = join(root.path, "work");
    await checkOut(repo, work);
    assert.equal(await git(work, ["status", "--porcelain"]), "");
    writeText(join(work, "src/a.js"), "b\n");
    await git(work, ["commit", "-qam", "Edit"]);
    assert.deepEqual(walk(repo.gitDir), before);
    assert.equal(await git(repo.gitDir, ["rev-parse", "main"]), repo.commit);
  });

  it("keeps every pattern that was excluded", async () => {
    using root = tempFolder();
    const work = join(root.path, "work");
    await checkOut(await smallRepo(join(root.path, "repo")), work);
    exclude(work, ["/one"]);
    exclude(work, ["/two"]);
    for (const name of ["one", "two", "three"]) writeText(join(work, name), "");
    assert.equal(await git(work, ["status", "--porcelain"]), "?? three");
  });

  it("takes our files whatever the worker left in their place, and follows no link", () => {
    using root = tempFolder();
    const [ours, work, outside] = ["ours", "work", "outside"].map((name) => join(root.path, name));
    const paths = ["file/a", "folder", "link/a"];
    for (const path of paths) writeText(join(ours, path), "ours");
    for (const path of ["file", "folder/a"]) writeText(join(work, path), "theirs");
    writeText(join(outside, "a"), "untouched");
    Deno.symlinkSync(outside, join(work, "link"));
    layOver(ours, work);
    assert.deepEqual(walk(work), paths);
    for (const path of paths) assert.equal(Deno.readTextFileSync(join(work, path)), "ours");
    assert.equal(Deno.readTextFileSync(join(outside, "a")), "untouched");
  });
});

describe("borrowingRepo", () => {
  it("reads another repo's objects without copying them", async () => {
    using root = tempFolder();
    const repo = await smallRepo(join(root.path, "repo"));
    const gitDir = await borrowingRepo(join(root.path, "new"), repo);
    assert.equal(await git(gitDir, ["show", `${repo.commit}:src/a.js`]), "a");
    assert.deepEqual(walk(join(gitDir, "objects")), ["info/alternates"]);
  });
});
