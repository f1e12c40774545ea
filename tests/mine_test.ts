import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, it } from "@std/testing/bdd";
import { openHistory } from "../lib/authoring/mine/history.ts";
import { Miner } from "../lib/authoring/mine/mine.ts";
import { loadBench } from "../lib/bench/bench.ts";
import { readMatrix } from "../lib/bench/matrix_file.ts";
import { withFoundGuards } from "../lib/finalize/checks/found_guards.ts";
import { scoreMilestone } from "../lib/finalize/score_submission.ts";
import { loadMined } from "../lib/store/mined.ts";
import { exists, namesIn, remove } from "../lib/system/files.ts";
import { git } from "../lib/system/git/git.ts";
import { add, emptyBench } from "./support/added_task.ts";
import { expectExit, scratch, start, until } from "./support/flowbench.ts";
import { sandboxIfAny } from "./support/in_process.ts";
import { leaveWork } from "./support/left_work.ts";
import { commit, mine, reasons, words } from "./support/mining.ts";
import { fingerprint, repoWith } from "./support/repos.ts";
import { addWord, START, TEST_FLAGS } from "./support/shell_history.ts";
import { writeFiles } from "./support/tiny_bench.ts";

const subjects = (outcomes) => outcomes.map(({ subject }) => subject);

describe("mine", () => {
  it("makes a bench, gives each commit a task or a reason, and later adds only what is new", async () => {
    const { path } = await repoWith({
      "Start": START,
      "feat: say one": addWord("one"),
      "Document": { "README.md": "Words.\n" },
      "Tidy": { "src/one.sh": "echo 'one'\n" },
      "test coverage": addWord("five"),
      "Reword the script that says it": {
        "src/one.sh": 'echo "one"\n',
        "test/more_test.sh": "check more a a\n",
      },
      "Say two": addWord("two"),
    }, "my words");
    const [cwd, untouched] = [scratch("bench"), fingerprint(path)];
    const first = (await expectExit(0, mine(path), { cwd })).json();
    assert.deepEqual(fingerprint(path), untouched);
    assert.deepEqual(subjects(first.tasks), ["Say two", "feat: say one"]);
    assert.deepEqual(reasons(first), [
      "Reword the script that says it: no_requirement",
      "test coverage: no_request",
      "Tidy: no_tests",
      "Document: no_source",
      "Start: no_parent",
    ]);
    const [two, one] = first.tasks.map(({ name }) => name);
    assert.equal(two, `my-words-${first.tasks[0].commit.slice(0, 8)}`);
    const bench = await loadBench(cwd);
    assert.deepEqual(bench.task(one).labels, ["feature", "small", "one"]);
    assert.equal(readMatrix(join(cwd, "matrix.txt"), bench).length, 2);
    await expectExit(0, ["task", "check", two], { cwd });

    writeFiles(cwd, { [`tasks/${two}.md`]: "In my own words.\n" });
    remove(join(cwd, `tasks/${one}.jsonc`));
    await commit(path, "Say three", addWord("three"));
    const again = await expectExit(0, ["mine", path, ...TEST_FLAGS], { cwd });
    assert.deepEqual(again.stderr.match(/^(added|rejected) .*/gm).map((line) => line.slice(-9)), [
      "Say three",
    ]);
    assert.match(again.stdout, /Commits looked at: 8\. Tasks: 2, of which new: 1\./);
    assert.match(again.stdout, /1 +deleted/);
    assert.match(again.stdout, /The group that can most likely be rescued is deleted\. --retry/);
    assert.equal((await loadBench(cwd)).task(two).milestones[0].prompt, "In my own words.");
  });

  it("takes the newest tasks, from a URL too, and goes on after a kill", async () => {
    const { path } = await repoWith(words("one", "two", "three", "four"));
    const [cwd, url] = [scratch("bench"), pathToFileURL(path).href];
    const args = mine(url, "--tasks", "3", "--jobs", "1");
    const killed = await start(args, { cwd });
    await until(() => namesIn(join(cwd, "tasks")).some((name) => /^\w.*\.jsonc$/.test(name)));
    Deno.kill(killed.pid, "SIGKILL");
    await killed.outcome;
    assert.ok(Object.values(loadMined(cwd))[0].texts, "--draft would skip the task");

    const mined = (await expectExit(0, mine(url, "--tasks", "3", "--jobs", "4"), { cwd })).json();
    assert.deepEqual([subjects(mined.tasks), mined.stopped], [["four", "three", "two"], "tasks"]);
    assert.equal(mined.tasks[0].new, false);
    const bench = await loadBench(cwd);
    assert.deepEqual(bench.taskNames.map((name) => bench.task(name).repo.git), [url, url, url]);
  });

  it("gives up on a repo that cannot be built, with the tool's last lines", async () => {
    const { path } = await repoWith(words("one", "two", "three", "four", "five", "six"));
    const cwd = scratch("bench");
    const setup = 'echo "no libfoo"_here >&2; exit 1';
    const args = ["mine", path, ...TEST_FLAGS, "--setup", setup, "--setup-makes", "vendor"];
    const { stdout, stderr } = await expectExit(3, [...args, "--jobs", "2"], { cwd });
    assert.match(stdout, /3 +setup_fails[^]*cannot be built here[^]*no libfoo_here/);
    assert.equal(stderr.match(/Installing the dependencies/g).length, 1);
    assert.ok(!exists(join(cwd, "mined.json")), "the commits are not to blame");
  });

  it("blames the machine, and not the commits, if only their own tests cannot load", async () => {
    const broken = (word) => ({
      ...addWord(word),
      [`test/${word}_test.sh`]: `check ${word} "$(nolib)" 1\n`,
    });
    const { path } = await repoWith({ "Start": START, "One": broken("one") });
    const { stdout } = await expectExit(3, ["mine", path, ...TEST_FLAGS], { cwd: scratch() });
    assert.match(stdout, /1 +tests_fail[^]*cannot be built here[^]*nolib: .*not found/);
  });

  it("drafts only the tasks whose words are as they were mined", async () => {
    const { path } = await repoWith(words("one", "two"));
    const cwd = scratch("bench");
    await expectExit(2, mine(path, "--budget", "1"), { cwd });
    const [edited, other] = (await expectExit(0, mine(path), { cwd })).json().tasks;
    writeFiles(cwd, { [`tasks/${edited.name}.md`]: "In my own words.\n" });
    const { drafts } = (await expectExit(0, mine(path, "--draft", "--rehearse"), { cwd })).json();
    assert.deepEqual(drafts.tasks.map(({ name, drafted }) => [name, drafted]), [[
      other.name,
      true,
    ]]);
  });

  it("does not make a bench of the repo itself", async () => {
    const { path } = await repoWith(words("one"), "shop");
    const { stderr } = await expectExit(2, ["mine", "."], { cwd: path });
    assert.match(stderr, /--bench \.\.\/shop-bench, .* --bench \.flowbench/);
    assert.equal(await git(path, ["status", "--porcelain"]), "");
  });
});

describe("the work that mining does", () => {
  /** The commands of the checks that ran, and what was mined. */
  async function watchMining(path, build) {
    const bench = await loadBench(writeFiles(scratch("bench"), { "bench.jsonc": "{}" }));
    const real = await sandboxIfAny(bench);
    const commands = [];
    const wrap = (program, access) => {
      commands.push(program.argv.at(-1));
      return real.wrap(program, access);
    };
    const request = {
      history: await openHistory(path, { scratch: scratch() }),
      build,
      tasks: 30,
      last: 3,
      maxLines: 500,
      lanes: 2,
      retry: false,
    };
    const sandbox = { ...real, wrap };
    const mined = await new Miner(request, { bench, sandbox, onBuilt() {} }).mine();
    const newest = async () =>
      await withFoundGuards((await loadBench(bench.root)).task(mined.tasks[0].name), { sandbox });
    return {
      mined,
      found: async () => (await newest()).milestones[0].oracle,
      async score(files) {
        const task = await newest();
        const { submission } = await leaveWork(task, files);
        return await scoreMilestone({ task, submission, sandbox }, 1);
      },
      count: (pattern) => commands.filter((command) => pattern.test(command)).length,
    };
  }

  it("leaves the whole suite to a task's first use, and then catches a regression", async () => {
    const { path } = await repoWith(words("one", "two", "three"));
    const { mined, count, score } = await watchMining(path, { test: "sh run.sh", format: "tap" });
    assert.deepEqual([mined.tasks.length, mined.stopped, count(/sh run\.sh$/)], [3, "last", 0]);

    const right = { "src/three.sh": "echo three\n" };
    const { passed, suite } = await score(right);
    assert.deepEqual([passed, suite.total], [true, 3]);
    const before = count(/sh run\.sh$/);
    const { hidden } = await score({
      ...right,
      "src/one.sh": "echo 1\n",
      "test/one_test.sh": null,
    });
    assert.deepEqual([hidden.passed, hidden.broken_guards], [1, ["says one"]]);
    assert.equal(count(/sh run\.sh$/) - before, 2, "the suite and the oracle, and no more");
  });

  it("finds no guard in a test that fails on either side, and then has no suite", async () => {
    const { path } = await repoWith({
      "Start": { ...START, "test/wish_test.sh": 'check wish "$(sh src/one.sh)" one\n' },
      "one": addWord("one"),
    });
    const { score, found } = await watchMining(path, { test: "sh run.sh", format: "tap" });
    const { passed, suite } = await score({ "src/one.sh": "echo one\n" });
    assert.deepEqual([passed, suite, (await found()).guards], [true, null, ["says zero"]]);
  });

  it("repeats with no build, and runs no suite for a snapshot or a file that no test reaches", async () => {
    const { path } = await repoWith({
      "Start": {
        "package.json": {
          scripts: { build: "cp word.js built.js", test: "npm run build && node --test" },
        },
        "word.js": 'module.exports = "one";',
        "examples/demo.js": 'console.log("See the notes");',
        "test/word.test.js": `require("node:test")("says it", () => require("node:assert").equal(
          require("../built.js"), fs.readFileSync(__filename + ".snap", "utf8")));
          const fs = require("node:fs");`,
        "test/word.test.js.snap": "one",
      },
      "Say two": {
        "word.js": 'module.exports = "two";',
        "notes/new.md": "It says two.",
        "test/word.test.js.snap": "two",
      },
    });
    const { mined, count } = await watchMining(path, {});
    assert.equal(mined.tasks.length, 1);
    assert.deepEqual([count(/ --test$/), count(/npm run build/), count(/ --test\b/)], [0, 4, 7]);
  });
});

describe("task add", () => {
  it("refuses a change that only a snapshot too large for a fact could show", async () => {
    const showing = (text) => ({ "src/show.sh": `echo ${text}\n`, "test/shown.txt": `${text}\n` });
    const test = {
      "test/show_test.sh": 'check shows "$(sh src/show.sh)" "$(cat test/shown.txt)"\n',
    };
    const { path } = await repoWith({
      "Start": { ...START, ...test, ...showing("x") },
      "Show more": showing("y".repeat(4000)),
    });
    const args = add("t", path, "--commit", "HEAD", ...TEST_FLAGS);
    assert.match((await expectExit(1, args, { cwd: emptyBench() })).stderr, /no fact could convey/);
  });

  it("runs again after a kill that left some of the task's files", async () => {
    const { path } = await repoWith(words("one"));
    const left = { "tasks/t.md": "Half", "hidden/t/files/test/old_test.sh": "" };
    const cwd = writeFiles(scratch("bench"), { "bench.jsonc": "{}", ...left });
    const args = ["task", "add", "t", "--repo", path, "--commit", "HEAD", ...TEST_FLAGS];
    // Without the unfinished task file, these are the user's own.
    assert.match((await expectExit(2, args, { cwd })).stderr, /t\.md exists/);

    writeFiles(cwd, { "tasks/.t.jsonc.adding": "{" });
    await expectExit(0, args, { cwd });
    assert.deepEqual(namesIn(join(cwd, "tasks")), ["t.jsonc", "t.md"]);
    assert.deepEqual(namesIn(join(cwd, "hidden/t/files/test")), ["one_test.sh"]);
  });
});
