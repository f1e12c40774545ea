import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { namesIn, walk } from "../../lib/system/files.ts";
import { git } from "../../lib/system/git/git.ts";
import { expectExit, readJson, scratch } from "../support/flowbench.ts";
import { repoWith } from "../support/repos.ts";
import { shellBench } from "../support/shell_workers.ts";
import { TINY_TASK } from "../support/tiny_bench.ts";

const BRANCH_AND_PACK =
  `git checkout -qb feature/greet; solve; git commit -qam "Greet by name" && git gc -q; echo later > notes.txt`;

async function sourceRepo({ bytes = 0, shallow = false }) {
  const { path, commits } = await repoWith({
    "Add the data": { "data.txt": randomBytes(bytes).toString("base64") },
    "Describe it": { "README.md": "Greets.\n" },
    "Greet": { "data.txt": null, "src/greet.mjs": 'export const greet = () => "Hello!";\n' },
  });
  if (!shallow) return { git: path, commit: commits[2] };
  const clone = scratch("shallow");
  await git(clone, ["clone", "-q", "--depth=2", `file://${path}`, "."]);
  return { git: clone, commit: commits[2] };
}

async function runOn(repo, worker = BRANCH_AND_PACK) {
  const cwd = shellBench({ bare: worker }, {
    "tasks/greet.jsonc": { ...TINY_TASK, suite: undefined, repo },
  });
  assert.equal((await expectExit(0, ["run", "bare", "--json"], { cwd })).json().passed, true);
  return cwd;
}

describe("a run's bundle", () => {
  const histories = {
    "a small": {},
    "a large": { bytes: 9 << 20 },
    "a shallow": { shallow: true },
  };
  for (const [kind, history] of Object.entries(histories)) {
    it(`on ${kind} history stays small, rescores, and gives work/ as the worker left it`, async () => {
      const cwd = await runOn(await sourceRepo(history));
      const work = join(cwd, "work/bare-r1");
      assert.ok(Deno.statSync(join(cwd, "runs/bare-r1/work.bundle")).size < 10_000);
      assert.equal(await git(work, ["log", "-2", "--format=%s"]), "Greet by name\nGreet");
      assert.equal(await git(work, ["status", "--porcelain"]), "?? notes.txt");
      await git(work, ["fsck", "--no-dangling"]);
      assert.equal(
        (await expectExit(0, ["finalize", "runs/bare-r1", "--json"], { cwd })).json().runs[0]
          .passed,
        true,
      );
    });
  }

  it("and its checkout grow with the diff, and a large repo is kept once", async () => {
    const data = (name) => [`data/${name}.txt`, randomBytes(1 << 20).toString("base64")];
    const { path, commits } = await repoWith({
      "Start": {
        ...Object.fromEntries(["a", "b", "c"].map(data)),
        "src/greet.mjs": 'export const greet = () => "Hello!";\n',
        ".gitattributes": "*.txt eol=crlf\n",
      },
    });
    const before = shellBench({ bare: "solve; echo new > 'a [note].md'; rm data/c.txt" }, {
      "tasks/greet.jsonc": {
        ...TINY_TASK,
        suite: undefined,
        repo: { git: path, commit: commits[0] },
      },
      "matrix.txt": "bare 1-4",
    });
    await expectExit(0, ["matrix", "--out", "out"], { cwd: before });
    const cwd = `${before}-moved`;
    Deno.renameSync(before, cwd);
    const bytesIn = (folder) =>
      walk(folder).reduce((sum, file) => sum + Deno.lstatSync(join(folder, file)).size, 0);
    const history = bytesIn(join(cwd, "out/runs/.history"));
    assert.ok(history < 4 << 20 && bytesIn(join(cwd, "out/work")) < 100_000);

    const work = join(cwd, "out/work/bare-r4");
    const status = ' D data/c.txt\n M src/greet.mjs\n?? "a [note].md"';
    assert.equal(await git(work, ["status", "--porcelain"]), status);
    await git(work, ["sparse-checkout", "disable"]);
    assert.deepEqual(namesIn(join(work, "data")), ["a.txt", "b.txt"]);

    await expectExit(0, ["merge", "out", "--out", "all"], { cwd });
    assert.ok(bytesIn(join(cwd, "all/runs/.history")) > 3 << 20);
    await expectExit(0, ["finalize", "all/runs/bare-r1"], { cwd });
  });

  it("on a shallow history holds a base that the worker amended", async () => {
    const cwd = await runOn(
      await sourceRepo({ shallow: true }),
      "solve; git commit -qa --amend -m Amended",
    );
    assert.equal(await git(join(cwd, "work/bare-r1"), ["log", "-1", "--format=%s"]), "Amended");
  });

  it("holds a large file, and one that git would refuse for its declared encoding", async () => {
    const leave =
      "head -c 80000000 /dev/zero > app.bin; echo '*.csv working-tree-encoding=UTF-16' > .gitattributes; echo a > a.csv";
    const cwd = await runOn(await sourceRepo({}), `solve; ${leave}`);
    assert.match(
      Deno.readTextFileSync(join(cwd, "runs/bare-r1/numstat.txt")),
      /a\.csv\n.*app\.bin/,
    );
  });

  it("keeps a branch that is not checked out, and a run that fails says so", async () => {
    const cwd = shellBench({
      bare: "git checkout -qb fix/v1.2; solve; git commit -qam Greet; git checkout -q main",
    });
    const { passed, flags } = (await expectExit(0, ["run", "bare", "--json"], { cwd })).json();
    assert.deepEqual([passed, flags], [false, [
      "the worker left commits that were not scored on the branch fix--v1_2",
    ]]);
  });

  it("that is cut short is named, and the run keeps its score", async () => {
    const cwd = await runOn(await sourceRepo({}));
    const bundle = join(cwd, "runs/bare-r1/work.bundle");
    Deno.truncateSync(bundle, Deno.statSync(bundle).size - 30);
    assert.match(
      (await expectExit(2, ["finalize", "runs/bare-r1"], { cwd })).stderr,
      /work\.bundle is damaged/,
    );
    assert.equal(readJson(cwd, "runs/bare-r1/score.json").passed, true);
  });
});
