import assert from "node:assert/strict";
import { join } from "@std/path";
import { describe, it } from "@std/testing/bdd";
import { loadBench } from "../lib/bench/bench.ts";
import { loadTerms } from "../lib/store/decisions.ts";
import { listRuns } from "../lib/store/out_folder.ts";
import { distinct } from "../lib/system/collections.ts";
import { exists } from "../lib/system/files.ts";
import { add, emptyBench } from "./support/added_task.ts";
import { expectExit, scratch } from "./support/flowbench.ts";
import { mine, reasons } from "./support/mining.ts";
import { repoWith } from "./support/repos.ts";
import { addWord, START, TEST_FLAGS } from "./support/shell_history.ts";
import { writeFiles } from "./support/tiny_bench.ts";

const says = (...words) => ({
  "src/say.sh": `case $1 in\n${words.map((word) => `${word}) echo ${word}!;;\n`).join("")}esac\n`,
  [`test/${words.at(-1)}_test.sh`]: `check "says ${words.at(-1)}" "$(sh src/say.sh ${
    words.at(-1)
  })" ${words.at(-1)}!\n`,
});

const history = () =>
  repoWith({
    "Start": START,
    "Say hello": says("hello"),
    "Say other": addWord("other"),
    "Say goodbye": says("hello", "goodbye"),
  });

/** The drafter costs $0.50 a task, a worker $1 and the PO nothing. No worker solves anything. */
const AGENT = `prompt=$(cat)
bill() { echo '{"type": "usage", "usd": '$1'}'; }
case $FLOWBENCH_ROLE$prompt in
  po*earlier_request*)
    echo '{"request": "It is mute.", "facts": [{"id": "fact-1", "text": "A."}, {"id": "fact-2", "text": "B."}]}'
    bill 0.5;;
  po*) echo '{"kind": "done"}'; bill 0;;
  *) echo "$prompt" | head -1; bill 1;;
esac`;

const CONFIGS = {
  "packs/agent.sh": AGENT,
  "packs/configs.jsonc": {
    configs: {
      bare: { agent: "command", model: "claude-sonnet-5", command: ["sh", "packs/agent.sh"] },
      other: { extends: "bare" },
    },
  },
};

describe("a whole feature", () => {
  it("is mined without the commit in between, and stands in for its parts in a decision", async () => {
    const { path, commits: [, hello, , goodbye] } = await history();
    const cwd = scratch("bench");
    const plain = await expectExit(0, ["mine", path, ...TEST_FLAGS], { cwd });
    assert.match(plain.stdout, /Features among them.*: 1\. `mine --features`/);

    const mined = (await expectExit(0, mine(path, "--features"), { cwd })).json();
    const [{ name, commits }] = mined.tasks;
    assert.deepEqual([mined.tasks.length, commits], [1, [hello, goodbye]]);
    assert.deepEqual(reasons(mined), ["Say other: no_feature", "Start: no_feature"]);
    const { labels, milestones: [{ prompt, requirements, reference }] } = (await loadBench(cwd))
      .task(name);
    assert.ok(labels.includes("whole-feature"));
    assert.match(prompt, /^Say hello\n\nSay goodbye/);
    assert.deepEqual(requirements.map(({ title }) => title), ["says goodbye", "says hello"]);
    assert.doesNotMatch(Deno.readTextFileSync(reference), /other/);
    await expectExit(0, ["task", "check", name], { cwd });
    const again = (await expectExit(0, mine(path, "--features"), { cwd })).json();
    assert.deepEqual(again.tasks.map((task) => [task.name, task.new]), [[name, false]]);

    writeFiles(cwd, CONFIGS);
    const decide = ["decide", "bare", "other", "--budget=2.5", "--task=*", "--no-draft"];
    assert.match((await expectExit(0, decide, { cwd })).stderr, /stands in for \S+, \S+, with/);
    const [{ tasks }] = loadTerms(cwd, null);
    assert.deepEqual([tasks.length, tasks.includes(name)], [2, true]);
    assert.ok(!exists(join(cwd, "questions.jsonl")));
    await expectExit(0, decide, { cwd });
  });
});

describe("decide", () => {
  it("first drafts the tasks whose words nobody has touched, out of its budget", async () => {
    const { path, commits: [, hello, other, goodbye] } = await history();
    const cwd = writeFiles(emptyBench(), CONFIGS);
    const addTask = async (name, commit) =>
      (await expectExit(0, add(name, path, "--commit", commit, "--json", ...TEST_FLAGS), { cwd }))
        .json();
    assert.deepEqual((await addTask("both", `${hello}..${goodbye}`)).commits, [hello, goodbye]);
    await addTask("edited", other);
    writeFiles(cwd, { "tasks/edited.md": "In my own words.\n" });
    const decide = (...flags) =>
      expectExit(0, ["decide", "bare", "other", "--jobs=1", ...flags], { cwd });

    assert.match((await decide("--budget=9", "--forecast")).stderr, /first draft 1 task/);
    assert.ok(!exists(join(cwd, "questions.jsonl")));
    // Without the draft, this would pay for a second pair.
    const first = await decide("--budget=4.6", "--json");
    assert.match(first.stderr, /Drafting cost \$0\.50\. Read the prompts in tasks\/NAME\.md/);
    assert.equal(first.json().usd, 2.5);

    const second = await decide("--budget=5", "--json");
    assert.deepEqual([second.json().usd, /Drafting/.test(second.stderr)], [4.5, false]);
    const told = (run) => Deno.readTextFileSync(join(run, "turn-01.last.txt")).trim();
    assert.deepEqual(distinct(listRuns(cwd).map(told)).sort(), ["In my own words.", "It is mute."]);
  });
});
