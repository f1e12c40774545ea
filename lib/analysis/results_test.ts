import assert from "node:assert/strict";
import { join } from "@std/path";
import { describe, it } from "@std/testing/bdd";
import type { Results } from "./results.ts";
import { exists, remove, writeText } from "../system/files.ts";
import { command } from "../../scripts/analyze.ts";
import {
  costsAround,
  inFolder,
  invoke,
  writeCell,
  writeRun,
} from "../../tests/support/fake_runs.ts";

async function resultsOf(out: string, flags: Record<string, string | true> = {}): Promise<Results> {
  return JSON.parse((await invoke(command, { out, json: true, ...flags })).stdout);
}

function warning({ warnings }: Results, kind: string): string {
  return warnings.filter((found) => found.kind === kind).map(({ text }) => text).join("\n");
}

function rounded(values: (number | null | undefined)[]): (number | null)[] {
  return values.map((value) => typeof value === "number" ? Number(value.toFixed(3)) : null);
}

function writePublishedRuns(out: string): void {
  writeCell(out, { config: "bare", costs: [0.47, 0.27, 0.29] });
  writeCell(out, { config: "mp", costs: [2.22, 1.8, 2.1] });
  writeCell(out, { config: "sp", costs: [0.44, 0.54, 0.52], meta: { label: "hook-routed" } });
}

describe("analyze", () => {
  it(
    "says that a config is dearer, and that three passes each decide nothing",
    inFolder(async (out) => {
      writePublishedRuns(out);
      const { code, stdout } = await invoke(command, { out });
      assert.equal(code, 0);
      assert.match(
        stdout,
        /mp is dearer than bare: 5\.94× the bill, .* typical run has 6\.11× the cost \(95% interval 3\.16× to 11\.81×/,
      );
      assert.match(
        stdout,
        /sp \(hook-routed\) against bare: quality inconclusive, cost inconclusive/,
      );
      assert.match(stdout, /Ceiling: bare passed every run of F1/);
      assert.match(stdout, /Telling 90% from 60% would take \d+ reps a side, about \$\d+/);
      for (const name of ["results.md", "results.html", "runs.csv"]) {
        assert.ok(exists(join(out, name)), name);
      }
      const { format, comparisons: [{ config, baseline, quality, cost }] } = JSON.parse(
        Deno.readTextFileSync(join(out, "results.json")),
      );
      assert.deepEqual([format, config, baseline, quality.p, quality.p_adjusted], [
        1,
        "mp",
        "bare",
        1,
        1,
      ]);
      assert.deepEqual(rounded([cost.ratio, cost.low, cost.high]), [6.109, 3.159, 11.814]);
    }),
  );

  it(
    "finds better and worse, and withdraws a verdict that Holm's correction does not bear",
    inFolder(async (out) => {
      writeCell(out, { config: "bare", costs: costsAround(1, 4), passes: 0 });
      writeCell(out, { config: "a", costs: costsAround(1, 4) });
      assert.equal((await resultsOf(out)).comparisons[0].quality.verdict, "better");
      assert.equal(
        (await resultsOf(out, { baseline: "A" })).comparisons[0].quality.verdict,
        "worse",
      );
      writeCell(out, { config: "b", costs: costsAround(1, 4), passes: 2 });
      const [{ quality }] = (await resultsOf(out)).comparisons;
      assert.deepEqual([quality.verdict, ...rounded([quality.p, quality.p_adjusted])], [
        "inconclusive",
        0.029,
        0.057,
      ]);
    }),
  );

  it(
    "fails the gate for a candidate whose every run was lost",
    inFolder(async (out) => {
      writeCell(out, { config: "bare", costs: costsAround(1, 5), passes: 0 });
      writeCell(out, { config: "a", costs: costsAround(1, 5) });
      assert.equal((await invoke(command, { out, gate: true })).code, 0);
      writeRun(out, { config: "b", rep: 1, score: { status: "invalid", passed: null } });
      const { code, stderr } = await invoke(command, { out, gate: true });
      assert.deepEqual([code, stderr], [1, "The gate fails: b did not survive.\n"]);
    }),
  );

  it(
    "compares only on shared tasks, and takes cost from those with repeated runs",
    inFolder(async (out) => {
      writePublishedRuns(out);
      writeCell(out, { task: "F2", config: "mp", costs: [9, 9, 9], passes: 0 });
      writeCell(out, { task: "F3", config: "mp", costs: [50] });
      writeCell(out, { task: "F3", config: "bare", costs: [1] });
      const results = await resultsOf(out);
      const [{ tasks, quality, cost, sentences }] = results.comparisons;
      assert.deepEqual([tasks, quality.candidate, ...rounded([cost.ratio])], [
        ["F1", "F3"],
        { passes: 4, n: 4 },
        6.109,
      ]);
      assert.match(sentences.cost, /on the 1 of 2 tasks/);
      assert.match(warning(results, "unpaired"), /F2/);
    }),
  );

  it(
    "gives each cell its rates, cost per success and stages, and refuses k above n",
    inFolder(async (out) => {
      writeRun(out, { config: "bare", rep: 1, usd: 1 });
      writeRun(out, { config: "bare", rep: 2, usd: 2, passed: false });
      writeRun(out, {
        config: "bare",
        rep: 3,
        usd: 6,
        stages: { "(none)": 0.5, "review [subagent]": 0.5 },
      });
      const [cell] = (await resultsOf(out, { k: "2" })).cells;
      assert.deepEqual(rounded([cell.pass_at_k, cell.pass_all_k, cell.usd, cell.usd_per_success]), [
        1,
        0.333,
        3,
        4.5,
      ]);
      assert.deepEqual(cell.stages.map(({ who, runs, usd }) => [who, runs, usd]), [
        ["worker", 3, 2],
        ["subagent", 1, 1],
        ["po", 3, 0.01],
      ]);
      await assert.rejects(
        resultsOf(out, { k: "4" }),
        /--k is 4, but bare has 3 scored runs of F1/,
      );
    }),
  );

  it(
    "never takes an unknown cost for $0, nor gives a ratio that leaves out free runs",
    inFolder(async (out) => {
      writePublishedRuns(out);
      writeRun(out, { config: "mp", rep: 4, usd: null });
      writeRun(out, { config: "sp", rep: 4, usd: 0 });
      const results = await resultsOf(out);
      const [mp, sp] = results.comparisons;
      assert.deepEqual(
        rounded([
          mp.cost.ratio,
          sp.cost.ratio,
          results.cells[1].usd,
          results.cells[1].usd_per_success,
        ]),
        [6.109, null, 2.04, null],
      );
      assert.equal(results.spend.usd, null);
      assert.match(warning(results, "cost-unknown"), /mp in 1 of 4/);
    }),
  );

  it(
    "switches to list prices across agent versions, and names each condition that differs",
    inFolder(async (out) => {
      writeCell(out, { config: "bare", costs: [1, 2], score: { usd_list: 2 } });
      const conditions = {
        agent_version: "2.0.0",
        model: "model-b",
        prompt: "prompt2",
        packs: { p: "one" },
      };
      writeRun(out, {
        config: "mp",
        rep: 1,
        conditions,
        score: { usd_list: 6, oracle_hash: "oracle2" },
      });
      writeRun(out, {
        config: "mp",
        rep: 2,
        conditions: { packs: { p: "two" } },
        score: { usd_list: 6 },
      });
      const results = await resultsOf(out);
      assert.deepEqual([results.cost_basis, ...rounded([results.comparisons[0].cost.ratio])], [
        "usd_list",
        3,
      ]);
      for (
        const name of ["agent version", "model", "prompt for F1", "oracle for F1", "pack for p"]
      ) {
        assert.ok(warning(results, "conditions").includes(`differ in ${name}`), name);
      }
    }),
  );

  it(
    "leaves out faulty, damaged, copied and tagged runs, and shows what they spent",
    inFolder(async (out) => {
      writePublishedRuns(out);
      const fault = { status: "blocked", cause: "rate limit", passed: null } as const;
      writeRun(out, { config: "mp", rep: 4, usd: 0.5, score: fault });
      writeRun(out, { config: "mp", rep: 1, usd: 0.25, score: fault, name: ".attempts/mp-r1-a1" });
      writeRun(out, { config: "mp", rep: 1, usd: 7, passed: false, meta: { tag: "smoke" } });
      writeRun(out, { config: "mp", rep: 1, usd: 2.22, name: "f1-mp-r1 copy" });
      writeRun(out, { config: "mp", rep: 5, usd: 9, meta: { rehearsal: true } });
      writeText(join(writeRun(out, { config: "mp", rep: 6 }), "score.json"), '{"format": 1, "sta');
      remove(join(writeRun(out, { config: "mp", rep: 7, usd: 3 }), "score.json"));
      const results = await resultsOf(out);
      assert.deepEqual([results.rehearsal, results.comparisons[0].quality.candidate], [false, {
        passes: 3,
        n: 3,
      }]);
      assert.deepEqual(
        Object.fromEntries(results.excluded.map(({ status, usd }) => [status, usd])),
        {
          "blocked": 0.5,
          "set aside": 0.25,
          "other tag": 7,
          "duplicate": 2.22,
          "rehearsal": 0,
          "damaged": null,
          "unfinished": 3,
        },
      );
      assert.match(warning(results, "damaged"), /f1-mp-r6\/score\.json is damaged/);
      assert.match(warning(results, "excluded"), /blocked: 1 run that spent \$0\.51/);
      assert.deepEqual(
        (await resultsOf(out, { tag: "smoke" })).cells.map(({ passes, n }) => [passes, n]),
        [[0, 1]],
      );
    }),
  );

  it(
    "says who earned a requirement by asking, what fired, and what weakens the result",
    inFolder(async (out) => {
      const told = (asked: boolean) => ({
        fallbacks: 0,
        facts: [{ id: "old-data", asked, turn: 1, requirements: ["R2"] }],
      });
      const rule = (
        result: "held" | "broken" | "not_observable",
      ) => [{ rule: "reviews", result, detail: "" }];
      const skills_by_stage = { "/spec": { other: ["brainstorming"] } };
      const early_coding = [{ turn: 1, stage: "/spec", files: ["a.ts"] }];
      writeRun(out, {
        config: "mp",
        rep: 1,
        score: { po: told(true), conformance: rule("held") },
        workflow: { packs_fired: { p: true }, skills_by_stage },
      });
      writeRun(out, {
        config: "mp",
        rep: 2,
        score: { po: told(false), conformance: rule("broken") },
        workflow: { packs_fired: { p: false }, early_coding },
      });
      writeRun(out, {
        config: "mp",
        rep: 3,
        passed: false,
        score: {
          po: told(true),
          conformance: rule("not_observable"),
          caps: ["timeout"],
          isolation: "policy",
        },
      });
      const results = await resultsOf(out);
      const [{ requirements, workflow, conformance }] = results.cells;
      assert.deepEqual(
        requirements.map(({ passes, asked, volunteered }) => [passes, asked, volunteered]),
        [[3, 0, 0], [
          2,
          1,
          1,
        ]],
      );
      assert.deepEqual(workflow.skills, [{
        stage: "/spec",
        pack: "other",
        skills: ["brainstorming"],
        runs: 1,
      }]);
      assert.deepEqual(conformance, [{
        rule: "reviews",
        held: 1,
        broken: 1,
        not_observable: 1,
        rate: 0.5,
      }]);
      for (const kind of ["caps", "pack-unused", "po-volunteered", "early-coding", "isolation"]) {
        assert.match(warning(results, kind), /mp in 1 of 3/, kind);
      }
    }),
  );

  it(
    "prices a feature and a trusted feature, and a resumed run against an uninterrupted one",
    inFolder(async (out) => {
      const trust = (fields: object) => ({
        trust: { features: 1, ...fields },
      });
      writeRun(out, {
        task: "A",
        config: "bare",
        rep: 1,
        usd: 2,
        score: trust({ features: 3, trusted_features: 1 }),
      });
      writeRun(out, {
        task: "A",
        config: "bare",
        rep: 2,
        usd: 6,
        score: trust({ trusted_features: 1 }),
      });
      writeRun(out, {
        task: "B",
        config: "bare",
        rep: 1,
        usd: 5,
        score: trust({ uninterrupted_task: "A", recovery_turns: 2, trusted_features: 1 }),
      });
      writeRun(out, {
        task: "B",
        config: "bare",
        rep: 2,
        usd: 1,
        score: trust({ uninterrupted_task: "A" }),
      });
      const figures = (await resultsOf(out)).cells.map(
        (
          { trust },
        ) => [trust!.usd_per_feature, trust!.usd_per_trusted_feature, trust!.resume_overhead],
      );
      assert.deepEqual(figures, [[2, 4, null], [3, null, 0.25]]);
    }),
  );

  it(
    "keeps a rehearsal apart, and says how to analyze it",
    inFolder(async (out) => {
      await assert.rejects(resultsOf(out), /has no runs\. Make some/);
      writeCell(join(out, "rehearsal"), { config: "bare", costs: [1], meta: { rehearsal: true } });
      await assert.rejects(resultsOf(out), /add --rehearse/);
      assert.match((await invoke(command, { out, rehearse: true })).stdout, /^REHEARSAL/);
      assert.ok(!exists(join(out, "results.json")));
      assert.equal((await resultsOf(join(out, "rehearsal"))).rehearsal, true);
      assert.equal(
        (await resultsOf(out, { table: join(out, "rehearsal", "runs.csv") })).rehearsal,
        true,
      );
    }),
  );

  it(
    "never pools arms, and names the configs when the baseline is not among them",
    inFolder(async (out) => {
      writePublishedRuns(out);
      writeCell(out, { config: "bare", costs: [1, 2], meta: { arm: "bare@codex" } });
      assert.deepEqual((await resultsOf(out)).comparisons.map(({ config }) => config), [
        "bare@codex",
        "mp",
        "sp",
      ]);
      await assert.rejects(
        resultsOf(out, { baseline: "bar" }),
        /unknown baseline "bar"\. Did you mean "bare"\?/,
      );
    }),
  );
});

describe("denied tool calls", () => {
  it(
    "are counted for each config, and warned of where the configs differ in them",
    inFolder(async (out) => {
      writeCell(out, { config: "bare", costs: [1] });
      writeCell(out, { config: "steps", costs: [1], workflow: { denials: 1 } });
      const results = await resultsOf(out);
      assert.deepEqual(results.configs.map(({ denials }) => denials), [0, 1]);
      assert.match(warning(results, "denials"), /F1 \(bare 0, steps 1\)/);
      assert.match(Deno.readTextFileSync(join(out, "results.md")), /\| *denials *\|/);
    }),
  );
});

describe("analyze --table", () => {
  /** Each cell is its task, config, costs and passes. */
  function resultsOfCells(
    out: string,
    cells: [string, string, number[], number?][],
  ): Promise<Results> {
    const rows = cells.flatMap(([task, config, costs, passes = Infinity]) =>
      costs.map((usd, i) => `${task},${config},${i < passes},${usd},model-of-${config}\n`)
    );
    writeText(join(out, "t.csv"), `task,config,passed,usd,model\n${rows.join("")}`);
    return resultsOf(out, { table: join(out, "t.csv") });
  }

  it(
    "says so when the totals or the mean dollars point the other way, and when the models differ",
    inFolder(async (out) => {
      const results = await resultsOfCells(out, [
        ["easy", "bare", costsAround(0.1, 30), 24],
        ["easy", "x", costsAround(0.02, 5), 5],
        ["hard", "bare", costsAround(10, 5), 0],
        ["hard", "x", costsAround(20, 30), 12],
      ]);
      const [{ quality, cost, sentences: { asides } }] = results.comparisons;
      assert.deepEqual([quality.difference! > 0, cost.verdict], [true, "inconclusive"]);
      assert.match(
        asides.join("\n"),
        /totals of passes point the other way.*\nThe mean dollars point the other way/,
      );
      assert.match(warning(results, "conditions"), /differ in model: model-of-bare/);
    }),
  );

  it(
    "does not let one repeated task stand for many single runs",
    inFolder(async (out) => {
      const singles = ["a", "b", "c"].flatMap((task) => [[task, "bare", [1]], [task, "x", [4]]]);
      const [{ cost }] =
        (await resultsOfCells(out, [...singles, ["d", "bare", [1, 1.1]], ["d", "x", [
          0.25,
          0.275,
        ]]])).comparisons;
      assert.deepEqual([cost.verdict, cost.tasks, ...rounded([cost.ratio, cost.low])], [
        "inconclusive",
        4,
        2,
        0.22,
      ]);
    }),
  );

  it(
    "gives the same verdict from runs.csv as from the runs, and leaves that file alone",
    inFolder(async (out) => {
      writePublishedRuns(out);
      writeRun(out, {
        config: "sp",
        rep: 4,
        passed: false,
        usd: 1.234,
        score: { caps: ["timeout"] },
      });
      writeRun(out, {
        config: "sp",
        rep: 5,
        score: { status: "invalid", cause: 'a "hook", twice', passed: null },
      });
      const direct = await resultsOf(out);
      const table = join(out, "runs.csv");
      const before = Deno.readTextFileSync(table);
      const again = await resultsOf(out, { table });
      // A table holds no stages.
      const unstaged = direct.comparisons.map((comparison) => ({
        ...comparison,
        by_stage: [],
        by_phase: [],
      }));
      assert.deepEqual([again.comparisons, again.excluded], [unstaged, direct.excluded]);
      assert.equal(Deno.readTextFileSync(table), before);
    }),
  );

  it(
    "applies the SuperClaude rule with its minimums",
    inFolder(async (out) => {
      const table = join(out, "t.csv");
      const gate = async (
        size: { tasks: number; reps: number; tokens: string },
      ): Promise<[number, string]> => {
        const rows = Array.from({ length: size.tasks * size.reps }, (_, i) => {
          const [task, rep] = [i % size.tasks, Math.floor(i / size.tasks)];
          return `T${task},bare,${rep % 2 === 0},1,1000\nT${task},new,${
            rep % 4 > 0
          },1,${size.tokens}\n`;
        });
        writeText(table, `task,config,passed,usd,output_tokens\n${rows.join("")}`);
        const { code, stdout } = await invoke(command, {
          out,
          table,
          rule: "superclaude",
          gate: true,
          json: true,
        });
        return [code, JSON.parse(stdout).comparisons[0].gate.reason];
      };
      const cases = [
        [{ tasks: 20, reps: 20, tokens: "1500" }, /^0,.*do not fall/],
        [{ tasks: 20, reps: 20, tokens: "1600" }, /^1,.*tokens fall/],
        [{ tasks: 20, reps: 20, tokens: "" }, /^1,.*output_tokens/],
        [{ tasks: 19, reps: 20, tokens: "1000" }, /^1,.*19 tasks, and the rule needs 20/],
        [{ tasks: 20, reps: 19, tokens: "1000" }, /^1,.*needs 20 scored reps/],
      ] as const;
      for (const [size, expected] of cases) assert.match((await gate(size)).join(), expected);
    }),
  );
});
