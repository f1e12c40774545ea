import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { exists, walk } from "../lib/system/files.ts";
import { git } from "../lib/system/git/git.ts";
import { expectExit, readJson, scratch } from "./support/flowbench.ts";
import {
  act,
  assertDollars,
  hang,
  po,
  say,
  scriptedModel,
  served,
  shell,
  write,
} from "./support/scripted_model.ts";
import { SOLVE, TINY_TASK, tinyBench, writeFiles } from "./support/tiny_bench.ts";

const fromWorker = (model) => model.exchanges.filter(({ request }) => !request.forPo);
const fromPo = (model) => model.exchanges.filter(({ request }) => request.forPo);

describe("run", () => {
  it("relays a question to the PO, bills the two apart, and writes every file of a run", async () => {
    const cwd = tinyBench();
    await using model = await scriptedModel({
      worker: [
        say("What about an empty name? See @src/greet.mjs"),
        SOLVE,
        say("It greets by name now."),
      ],
      po: [
        po("question", "- Greet a stranger.", [{ id: "stranger", asked: true }, {
          id: "tone",
          asked: false,
        }, {
          id: "made-up",
          asked: true,
        }]),
      ],
    });
    await expectExit(0, ["run", "bare"], { cwd, model, env: { RUN_TAG: "smoke" } });

    const run = join(cwd, "runs/bare-r1-smoke");
    const score = readJson(run, "score.json");
    assert.deepEqual([score.status, score.passed, score.turns, score.rehearsal], [
      "scored",
      true,
      2,
      false,
    ]);
    assert.deepEqual(score.hidden.requirements, { R1: true, R2: true });
    assertDollars(score.usd, served(fromWorker(model)));
    assertDollars(score.usd_po, served(fromPo(model)));
    assert.deepEqual(score.po.facts, [
      { id: "stranger", asked: true, turn: 1, requirements: ["R2"] },
      { id: "tone", asked: false, turn: 1, requirements: [] },
    ]);
    assert.match(fromWorker(model)[1].request.last, /- Greet a stranger\./);
    assert.ok(fromPo(model).every(({ request }) => request.first.includes("Stay polite")));
    assert.ok(fromWorker(model).every(({ request }) => !request.body.includes("Stay polite")));

    const expected = [
      "meta.json",
      "prep.txt",
      "settings.json",
      "turns.jsonl",
      "driver.json",
      "post.diff",
      "numstat.txt",
    ];
    expected.push(
      "suite.txt",
      "typecheck.txt",
      "hidden.txt",
      "stages.json",
      "work.bundle",
      "po-01.json",
      "po-02.json",
    );
    expected.push(
      ...["stream.jsonl", "times", "stderr", "last.txt"].map((file) => `turn-02.${file}`),
    );
    assert.deepEqual(expected.filter((file) => !exists(join(run, file))), []);
    for (const file of walk(run)) {
      assert.ok(
        !Deno.readTextFileSync(join(run, file)).includes("Stay polite"),
        `${file} holds the brief`,
      );
      if (file.endsWith(".json")) assert.equal(readJson(run, file).format, 1, file);
    }
    assert.ok(exists(join(cwd, "work/bare-r1-smoke/src/greet.mjs")));

    const shown = await expectExit(0, ["show", run], { cwd });
    assert.match(
      shown.stdout,
      /What about an empty name\?[^]*Greet a stranger[^]*implementation \(no skill\)/,
    );
  });

  it("keeps commits, untracked, binary and ignored files, so that the folder alone rescores", async () => {
    const cwd = tinyBench();
    const makeFiles = `node -e "fs.writeFileSync('logo.bin', Buffer.from([0, 255, 1])); ` +
      `child_process.execSync('git init -q nested && echo inner > nested/file.txt')"`;
    await using model = await scriptedModel({
      worker: [
        write("src/greet.mjs", "export const greet = (name) => `Hello, ${name}!`;\n"),
        shell('git add -A && git commit -m "Greet by name"'),
        write("naïve notes.txt", "untracked\n"),
        write(".scratch/plan.md", "ignored\n"),
        shell(makeFiles),
      ],
    });
    const { stdout } = await expectExit(0, ["run", "bare"], { cwd, model });
    assert.match(stdout, /failed: hidden 1\/2[^]*failed R2 Greets a stranger/);

    const run = join(scratch(), "any name");
    Deno.renameSync(join(cwd, "runs/bare-r1"), run);
    assert.deepEqual(Deno.readTextFileSync(join(run, "numstat.txt")).trim().split("\n"), [
      "-\t-\tlogo.bin",
      "1\t0\tnaïve notes.txt",
      "1\t0\tnested/file.txt",
      "1\t1\tsrc/greet.mjs",
    ]);
    assert.match(Deno.readTextFileSync(join(run, "post.diff")), /GIT binary patch/);
    assert.equal(Deno.readTextFileSync(join(run, "artifacts/.scratch/plan.md")), "ignored\n");
    const clone = scratch();
    await git(clone, ["clone", "-q", join(run, "work.bundle"), "."]);
    assert.match(await git(clone, ["log", "--format=%s"]), /Greet by name\nInitial commit/);

    const before = readJson(run, "score.json");
    writeFiles(cwd, {
      "tasks/greet.jsonc": { ...TINY_TASK, requirements: TINY_TASK.requirements.slice(0, 1) },
    });
    await expectExit(0, ["finalize", run], { cwd });
    const after = readJson(run, "score.json");
    assert.deepEqual([before.passed, after.passed, after.usd], [false, true, before.usd]);
    assert.notEqual(after.oracle_hash, before.oracle_hash);
  });

  it("takes the next free rep, never overwrites a run, and frees a retagged one", async () => {
    const cwd = tinyBench();
    await expectExit(0, ["run", "bare", "--rehearse"], { cwd });
    const refused = await expectExit(2, ["run", "BARE", "1", "--rehearse"], { cwd });
    assert.match(refused.stderr, /bare-r1 is that run already/);
    const second = (await expectExit(0, ["run", "bare", "--rehearse", "--json"], { cwd })).json();
    assert.deepEqual([second.rep, second.rehearsal, second.passed], [2, true, true]);
    assert.ok(!exists(join(cwd, "runs")));

    await expectExit(0, [
      "retag",
      "rehearsal/runs/bare-r1",
      "--tag",
      "leak",
      "--reason",
      "it saw a rule",
    ], { cwd });
    const meta = readJson(cwd, "rehearsal/runs/bare-r1-leak/meta.json");
    assert.deepEqual([meta.tag, meta.retags[0].from, meta.retags[0].reason], [
      "leak",
      null,
      "it saw a rule",
    ]);
    const arm =
      (await expectExit(0, ["run", "bare", "--rehearse", "--json", "--model", "claude-fable-5-1"], {
        cwd,
      }))
        .json();
    assert.deepEqual([arm.arm, arm.rep], ["bare@claude-fable-5-1", 1]);
  });

  it("scores and flags a run that hits the caps on steps and turns", async () => {
    await using model = await scriptedModel({
      worker: [SOLVE, shell("ls"), shell("ls"), say("Shall I go on?")],
      po: [po("waiting")],
    });
    const args = ["run", "bare", "--max-steps", "2", "--max-turns", "2", "--json"];
    const score = (await expectExit(0, args, { cwd: tinyBench(), model })).json();
    assert.deepEqual([score.passed, score.turns, score.caps], [true, 2, [
      "max_steps",
      "max_turns",
    ]]);
    assert.match(fromWorker(model)[2].request.last, /go on/);
    assertDollars(score.usd, served(fromWorker(model)));
  });

  it("ends the worker at the deadline and keeps its spend", async () => {
    await using model = await scriptedModel({ worker: [SOLVE, hang] });
    const cwd = tinyBench();
    const score =
      (await expectExit(0, ["run", "bare", "--timeout", "10s", "--json"], { cwd, model })).json();
    assert.deepEqual([score.status, score.passed, score.caps], ["scored", true, ["timeout"]]);
    assertDollars(score.usd, served(model.exchanges));
    assert.match(
      Deno.readTextFileSync(join(cwd, "runs/bare-r1/turn-01.stream.jsonl")),
      /error_during_execution/,
    );
  });

  it("falls back to the heuristic after two unusable answers from the PO, and records it", async () => {
    await using model = await scriptedModel({
      worker: [say("Which greeting do you want?"), SOLVE],
      intercept: ({ forPo }) => forPo ? say("I would rather chat.") : undefined,
    });
    const score = (await expectExit(0, ["run", "bare", "--json"], { cwd: tinyBench(), model }))
      .json();
    assert.deepEqual([score.passed, score.turns, score.po.fallbacks], [true, 2, 2]);
    assertDollars(score.usd_po, served(fromPo(model)));
  });
});

describe("a harness fault", () => {
  const noRetries = { CLAUDE_CODE_MAX_RETRIES: "0" };

  it("from the provider blocks the run, keeps its spend, and never reaches the PO", async () => {
    await using model = await scriptedModel({
      worker: [SOLVE, { error: { status: 429, message: "slow down" } }],
    });
    const score =
      (await expectExit(3, ["run", "bare", "--json"], { cwd: tinyBench(), model, env: noRetries }))
        .json();
    assert.deepEqual([score.status, score.passed, score.hidden], ["blocked", null, null]);
    assertDollars(score.usd, served(model.exchanges));
    assert.deepEqual(fromPo(model), []);
  });

  it("that only a subagent meets blocks the run too", async () => {
    await using model = await scriptedModel({
      worker: [SOLVE, act({ do: "subagent", prompt: "Review it." })],
      intercept: ({ subagent }) =>
        subagent ? { error: { status: 429, message: "slow down" } } : undefined,
    });
    const score =
      (await expectExit(3, ["run", "bare", "--json"], { cwd: tinyBench(), model, env: noRetries }))
        .json();
    assert.deepEqual([score.status, score.end_reason, fromPo(model).length], [
      "blocked",
      "provider_error",
      0,
    ]);
    assertDollars(score.usd, served(model.exchanges));
  });

  it("on the PO's side blocks the run too", async () => {
    await using model = await scriptedModel({
      worker: [SOLVE],
      intercept: ({ forPo }) => forPo ? { error: { status: 500, message: "down" } } : undefined,
    });
    const score =
      (await expectExit(3, ["run", "bare", "--json"], { cwd: tinyBench(), model, env: noRetries }))
        .json();
    assert.deepEqual([score.status, score.po.fallbacks], ["blocked", 0]);
  });

  it("of a refused or missing login shows at once, and points to --rehearse", async () => {
    await using model = await scriptedModel({
      worker: [],
      intercept: () => ({ error: { status: 401, message: "bad key" } }),
    });
    for (const env of [{}, { ANTHROPIC_API_KEY: "" }]) {
      const cwd = tinyBench();
      assert.match(
        (await expectExit(3, ["run", "bare"], { cwd, model, env })).output,
        /login.*--rehearse/,
      );
      assert.ok(readJson(cwd, "runs/bare-r1/score.json").wall_s < 15);
    }
  });

  it("of an oracle that cannot start is invalid, while worker code that exits on import is a score", async () => {
    await using model = await scriptedModel({
      worker: [write("src/greet.mjs", "export const greet = process.exit(0);\n")],
    });
    const cwd = tinyBench({
      "tasks/greet.jsonc": {
        ...TINY_TASK,
        oracle: { ...TINY_TASK.oracle, command: "no-such-runner" },
      },
    });
    const broken = (await expectExit(1, ["run", "bare", "--json"], { cwd, model })).json();
    assert.deepEqual([broken.status, broken.passed], ["invalid", null]);
    assert.match(broken.cause, /reference solution fails[^]*no-such-runner/);

    writeFiles(cwd, { "tasks/greet.jsonc": TINY_TASK });
    const [mended] =
      (await expectExit(0, ["finalize", "runs/bare-r1", "--json"], { cwd })).json().runs;
    assert.deepEqual([mended.status, mended.passed, mended.hidden.passed, mended.suite.green], [
      "scored",
      false,
      0,
      false,
    ]);
  });
});
