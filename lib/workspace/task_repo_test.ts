import assert from "node:assert/strict";
import { join } from "@std/path";
import { describe, it } from "@std/testing/bdd";
import { UsageError } from "../system/errors.ts";
import { walk, writeText } from "../system/files.ts";
import { git } from "../system/git/git.ts";
import { initRepo } from "../system/git/repo.ts";
import { tempFolder } from "../system/places.ts";
import { taskRepo } from "./task_repo.ts";

const filesIn = (repo, commit) => git(repo.gitDir, ["ls-tree", "-r", "--name-only", commit]);

describe("taskRepo", () => {
  it("commits a folder as its history divides it, less what git ignores", async () => {
    using root = tempFolder();
    const files = { ".gitignore": "*.log\n", "a.log": "", "docs/a.md": "a", "src/a.js": "a" };
    for (const [path, text] of Object.entries(files)) {
      writeText(join(root.path, "home", path), text);
    }
    const history = [{ message: "Docs", paths: ["docs/**"] }, { message: "Code", paths: [] }];
    const repo = await taskRepo({ root: root.path, repo: { folder: "home", history } });
    assert.equal(await git(repo.gitDir, ["log", "--format=%s"]), "Code\nDocs");
    assert.equal(await filesIn(repo, "main^"), "docs/a.md");
    assert.equal(await filesIn(repo, "main"), ".gitignore\ndocs/a.md\nsrc/a.js");
    assert.equal(repo.name, "app", "the worker's home has the folder's name");
  });

  it("holds nothing later than the task's commit, and no trace of its source", async () => {
    using source = tempFolder();
    await initRepo(source.path);
    for (const message of ["Start", "The answer"]) {
      await git(source.path, ["commit", "-q", "--allow-empty", "-m", message]);
    }
    const [later, commit] = (await git(source.path, ["rev-list", "main"])).split("\n");
    const repo = await taskRepo({ repo: { git: source.path, commit } });
    assert.equal(repo.commit, commit);
    await assert.rejects(git(repo.gitDir, ["cat-file", "-e", later]));
    assert.deepEqual(walk(repo.gitDir).filter((path) => /FETCH_HEAD|logs/.test(path)), []);
  });

  it("says so when the source lacks the commit", async () => {
    using source = tempFolder();
    await initRepo(source.path);
    await assert.rejects(
      taskRepo({ repo: { git: source.path, commit: "1".repeat(40) } }),
      (error) => error instanceof UsageError && /cannot fetch 1{40}/.test(error.message),
    );
  });
});
