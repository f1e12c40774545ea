import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, it } from "@std/testing/bdd";
import { namesIn } from "../../lib/system/files.ts";
import { git } from "../../lib/system/git/git.ts";
import { initRepo } from "../../lib/system/git/repo.ts";
import { runTool } from "../../lib/system/shell.ts";
import { expectExit, scratch } from "../support/flowbench.ts";
import { workOn } from "../support/language_repos.ts";
import { commit, mine, reasons, words } from "../support/mining.ts";
import { needing, ORDINARY_USER } from "../support/needs.ts";
import { repoWith } from "../support/repos.ts";
import { addWord, START } from "../support/shell_history.ts";
import { writeFiles } from "../support/tiny_bench.ts";

describe("a repo of another kind", () => {
  async function commitAll(path, history) {
    for (const [message, files] of Object.entries(history)) await commit(path, message, files);
    return path;
  }

  /** Mines the last commit, and scores a worker that commits `line`'s work. */
  async function mineAndRun(repo, { line = "echo 'echo one' > src/one.sh", env } = {}) {
    const cwd = scratch("bench");
    const { tasks } = (await expectExit(0, mine(repo, "--last", "1"), { cwd, env })).json();
    assert.deepEqual(tasks.map(({ warnings }) => warnings), [[]]);
    const commits = "git add -A && git commit -qm Solve && git log -p && git fsck";
    const { passed, flags, changed } = await workOn({ cwd, env }, {}, `${line} && ${commits}`);
    assert.deepEqual([passed, flags, changed], [true, [], ["src/one.sh"]]);
    const [run] = namesIn(join(cwd, "runs")).filter((name) => name.endsWith("-r1"));
    assert.equal(await git(join(cwd, "work", run), ["log", "-1", "--format=%s"]), "Solve");
  }

  it("gives a task that runs, if it uses SHA-256", async () => {
    const path = scratch("repo");
    await initRepo(path, { like: "0".repeat(64) });
    await mineAndRun(pathToFileURL(await commitAll(path, words("one"))).href);
  });

  it("gives a task that runs, if it is a blobless clone", async () => {
    const { path } = await repoWith({
      "Old": { "old.txt": crypto.randomUUID() },
      "Start": { ...START, "old.txt": null },
      "one": addWord("one"),
    });
    await git(path, ["config", "uploadpack.allowFilter", "true"]);
    const clone = scratch("clone");
    await git(clone, ["clone", "-q", "--filter=blob:none", pathToFileURL(path).href, "."]);
    await mineAndRun(clone);
  });

  it("gives a task that runs, if its fixtures are in Git LFS", needing("git-lfs"), async () => {
    const path = scratch("repo");
    await initRepo(path);
    await git(path, ["config", "filter.lfs.process", "git-lfs filter-process"]);
    await commitAll(path, {
      "Start": { ...START, ".gitattributes": "*.bin filter=lfs\n", "data/old.bin": "o" },
      "one": {
        "src/one.sh": "echo one\n",
        "test/new.bin": "ne",
        "test/one_test.sh": 'check one "$(sh src/one.sh)" "$(cat data/old.bin test/new.bin)"\n',
      },
    });
    assert.match(await git(path, ["show", "HEAD:test/new.bin"]), /^version .*\noid sha256:/);
    await mineAndRun(path, { line: 'echo "echo $(cat data/old.bin)ne" > src/one.sh' });
  });

  it("gives a task once git trusts it, if it has another owner", needing("account"), async () => {
    const { path } = await repoWith({
      ...words("one"),
      "one": { ...addWord("one"), "id": crypto.randomUUID() },
    });
    await runTool(["chown", "-R", ORDINARY_USER, path], { cwd: path });
    const { stderr } = await expectExit(2, mine(path), { cwd: scratch() });
    assert.match(stderr, /git config --global --add safe\.directory \S+$/m);
    const HOME = writeFiles(scratch("home"), { ".gitconfig": `[safe]\ndirectory = "${path}"\n` });
    await mineAndRun(path, { env: { HOME } });
  });

  it("gives no task for a change that was made before, and reverted", async () => {
    const again = { ...addWord("one"), "src/one.sh": "echo one # for good measure\n" };
    const { path } = await repoWith({
      "Start": START,
      "Try": again,
      "Revert": { "src/one.sh": null, "test/one_test.sh": null },
      "Say one again": again,
    });
    const { json, stderr } = await expectExit(1, mine(path, "--last", "1"), { cwd: scratch() });
    assert.deepEqual(reasons(json()), ["Say one again: answer_in_reach"]);
    assert.match(stderr, /again\n {2}the history holds the answer/);
  });
});
