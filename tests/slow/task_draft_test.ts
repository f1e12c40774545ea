import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { loadBench } from "../../lib/bench/bench.ts";
import { walk } from "../../lib/system/files.ts";
import { expectExit, flowbench, readJson, start, until } from "../support/flowbench.ts";
import { leasesIn } from "../support/matrix.ts";
import { pricedBench } from "../support/priced_workers.ts";
import { fingerprint } from "../support/repos.ts";
import { act, assertDollars, hang, scriptedModel, served } from "../support/scripted_model.ts";
import { shellBench } from "../support/shell_workers.ts";
import { ORACLE_CANARY, TINY_TASK, tinyBench, writeFiles } from "../support/tiny_bench.ts";

const FIX = 'return ["Hello, ", name || "stranger", mark].join("");';

const draftableBench = () =>
  tinyBench({
    "tasks/greet.jsonc": {
      ...TINY_TASK,
      oracle: { command: "node --test", format: "tap", overlay: "hidden/greet/files" },
    },
    "hidden/greet/files/test/new.test.mjs":
      `test("greets by name", () => assert.equal(greet("Ada", "?"), "${ORACLE_CANARY}"));\n`,
    "reference/greet.patch": [
      "--- a/src/greet.mjs",
      "+++ b/src/greet.mjs",
      "@@ -1 +1,3 @@",
      '-export const greet = () => "Hello!";',
      "+export function greet(name, mark) {",
      `+  ${FIX}`,
      "+}\n",
    ].join("\n"),
  });

const FACTS = [
  { id: "about-R1", text: "Greet by name.", inRequest: true },
  { id: "stranger", text: "With no name,\ngreet a stranger." },
];
const answer = (request, facts = FACTS) => act({ do: "answer", value: { request, facts } });
const read = (...path) => Deno.readTextFileSync(join(...path));

describe("task draft", () => {
  it("sends back a draft with the solution's code, adds the interface, and bills it apart", async () => {
    const cwd = draftableBench();
    await using model = await scriptedModel({
      worker: [],
      po: [answer(`Just write ${FIX}`), answer("Greetings ignore the name.")],
    });
    const result = await expectExit(0, ["task", "draft", "greet", "--json"], { cwd, model });
    assert.match(result.stderr, /^Price: 1 question to claude with \S+, for about \$0\.\d+/m);
    const task = (await loadBench(cwd)).task();
    assert.equal(
      task.milestones[0].prompt.split("\n- ").slice(0, 2).join("\n- "),
      "Greetings ignore the name.\n\n## Interface\n\n" +
        "- `function greet(name, mark)` (changed; src/greet.mjs)",
    );
    assert.match(task.brief.text, /^- \[stranger\] With no name, greet a stranger\.$/m);
    assert.deepEqual(task.brief.hiddenIds, ["stranger"]);
    assert.match(result.stderr, /Left to ask: 1 of 2 facts/);

    const bodies = model.exchanges.map(({ request }) => request.body);
    assert.match(bodies.at(-1), /Write it again, since the prompt or the brief holds/);
    assert.ok(bodies.every((body) => !body.includes(ORACLE_CANARY)));
    const bill = read(cwd, "questions.jsonl").trim().split("\n").map((line) => JSON.parse(line));
    assertDollars(bill[0].usd + bill[1].usd, served(model.exchanges));
    assertDollars(result.json().usd, served(model.exchanges));
    const kept = walk(join(cwd, "drafts")).find((path) => path.endsWith("tasks/greet.md"));
    assert.equal(read(cwd, "drafts", kept), "Make greet() use the name.\n");
  });

  it("leaves the task alone over budget, after two bad drafts, and in a rehearsal", async () => {
    const cwd = draftableBench();
    const texts = () => [fingerprint(join(cwd, "tasks")), fingerprint(join(cwd, "hidden"))];
    const before = texts();
    const lacking = answer("Use the name.", FACTS.slice(1));
    await using model = await scriptedModel({ worker: [], po: [lacking, lacking] });

    const poor = await expectExit(1, ["task", "draft", "greet", "--budget", "0.001"], {
      cwd,
      model,
    });
    assert.match(poor.stderr, /left as it was: it may cost \$.* of the budget is left/);
    assert.equal(model.exchanges.length, 0);
    const bad = await expectExit(1, ["task", "draft", "greet"], { cwd, model });
    assert.match(bad.stderr, /left as it was: the brief lacks about-R1/);
    await expectExit(0, ["task", "draft", "greet", "--rehearse"], { cwd });
    assert.equal(walk(join(cwd, "rehearsal/drafts")).length, 2);
    assert.deepEqual(texts(), before);
  });
});

/** Four tasks that can be drafted. */
function fourTasks() {
  const cwd = draftableBench();
  const names = ["greet", "greet2", "greet3", "greet4"];
  const task = { ...readJson(cwd, "tasks/greet.jsonc"), reference: "reference/greet.patch" };
  for (const name of names.slice(1)) {
    writeFiles(cwd, {
      [`tasks/${name}.jsonc`]: task,
      [`tasks/${name}.md`]: `Do ${name}.\n`,
      [`hidden/${name}/brief.md`]: "- [stranger] Greet them.\n",
    });
  }
  return { cwd, args: ["task", "draft", ...names] };
}

describe("a draft", () => {
  const good = answer("Greetings ignore the name.");

  it("is not paid for again after Ctrl-C", async () => {
    const { cwd, args } = fourTasks();
    let asked = 0;
    const intercept = () => ++asked === 4 ? hang() : good;
    await using model = await scriptedModel({ worker: [], intercept });
    const { pid, outcome } = await start(args, { cwd, model });
    await until(() => asked === 4);
    Deno.kill(pid, "SIGINT");
    assert.equal((await outcome).code, 130);
    assert.match((await expectExit(0, args, { cwd, model })).stderr, /^Price: 1 question/m);
    assert.equal(asked, 5);
  });

  it("is paid for once by two commands at once", async () => {
    const { cwd, args } = fourTasks();
    await using model = await scriptedModel({ worker: [], intercept: () => good });
    await Promise.all([1, 2].map(() => expectExit(0, args, { cwd, model })));
    assert.equal(model.exchanges.length, 4);
  });
});

describe("task check --solve", () => {
  it("repeats no run after a kill, not even one that failed", async () => {
    const cwd = pricedBench({ bare: "bill 1; [ $task = 1 ] || sleep 2" }, 2);
    const args = ["task", "check", "--solve", "--jobs=1", "--json"];
    const { pid, outcome } = await start(args, { cwd });
    await until(() => leasesIn(cwd).some(({ name, usd }) => /greet2/.test(name) && usd > 0));
    Deno.kill(pid, "SIGKILL");
    await outcome;
    const { findings, usd } = (await expectExit(0, args, { cwd })).json();
    assert.deepEqual([findings.filter(({ solved }) => solved === false).length, usd], [2, 1]);
    assert.equal((await expectExit(0, args, { cwd })).json().usd, 2, "a new call is a new try");
  });

  it("shows what the agent misses, and keeps how far the task has been checked", async () => {
    // This worker solves the task only if its brief has the word.
    const cwd = shellBench({ bare: 'grep -q Kindly "$TMPDIR/told" && solve' });
    const configs = read(cwd, "packs/configs.jsonc").replace(">/dev/null", ">$TMPDIR/told");
    writeFiles(cwd, { "packs/configs.jsonc": configs });
    const level = async () =>
      (await expectExit(0, ["task", "list", "--json"], { cwd })).json().tasks[0].checked;
    const solve = () => expectExit(0, ["task", "check", "--solve", "--json"], { cwd });

    const first = await solve();
    assert.match(first.stderr, /^Price: 1 run of command.* No earlier run/m);
    assert.match(first.stderr, /missed R2 Greets a stranger/);
    assert.deepEqual([first.json().findings.at(-1).missed, first.json().usd], [["R1", "R2"], 1.25]);
    assert.equal(await level(), "unsolved");

    writeFiles(cwd, { "hidden/greet/brief.md": "- [stranger] Kindly greet a stranger.\n" });
    assert.equal(await level(), "oracle");
    await flowbench(["run", "bare"], { cwd });
    const analyze = async () => (await expectExit(0, ["analyze", "--json"], { cwd })).json();
    const isUnproven = ({ warnings }) => warnings.some(({ kind }) => kind === "unproven");
    assert.ok(isUnproven(await analyze()));

    assert.match((await solve()).stderr, /that is about \$1\.25/);
    assert.equal(await level(), "solved");
    const results = await analyze();
    assert.ok(!isUnproven(results));
    assert.deepEqual(results.cells.map(({ n, passes }) => [n, passes]), [[1, 0]]);
  });

  it("stops at the budget, and takes no flag of a model without --solve", async () => {
    const cwd = shellBench({ bare: "solve" }, {
      "tasks/other.jsonc": {
        ...TINY_TASK,
        prompt: "tasks/greet.md",
        brief: "hidden/greet/brief.md",
        reference: null,
      },
    });
    const stray = await expectExit(2, ["task", "check", "--budget", "1"], { cwd });
    assert.match(stray.stderr, /--budget is only for/);
    const args = ["task", "check", "--solve", "--budget=1.25", "--model=gpt-5.5", "--json"];
    const { findings, usd } = (await expectExit(1, args, { cwd })).json();
    assert.deepEqual([findings.at(-1).text, usd], ["not tried: the budget is spent", 1.25]);
  });
});
