import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import * as fc from "fast-check";
import { LIST_PRICES } from "../bench/prices.ts";
import { sumTokens, tokens, totalTokens } from "../system/tokens.ts";
import { accountRun } from "./ledger.ts";
import { summarizeStages } from "./stages.ts";
import { summarizeSpending } from "./summary.ts";

const [SONNET, FABLE] = ["claude-sonnet-5-5", "claude-fable-5-1"];
const RULES = {
  source: ["src/**"],
  design_skills: ["plan"],
  phases: { plan: "writing-plans", tdd: "execution" },
  skill_packs: { plan: "pack", tdd: "pack" },
  roles: { "*-reviewer": "review" },
  workPath: "/w",
  prices: LIST_PRICES,
};

/** An older CLI's rates, which differ from our table's in cache reads. */
function price(model, t) {
  const rates = model === SONNET
    ? [2, 10, 0.2, 2.5, 4]
    : model === FABLE
    ? [10, 50, 0.25, 12.5, 20]
    : [3, 7, 1, 2, 9];
  return [t.input, t.output, t.cache_read, t.cache_write, t.cache_write_1h].reduce(
    (sum, n, i) => sum + n * rates[i],
    0,
  ) / 1e6;
}

/** A prompt, and as much output as makes the call cost what `output` tokens alone would. */
const counts = (output) => tokens({ input: 5, output: Math.max(0, output - 1) });

let nextId = 0;
const call = (output, more = {}) => (
  {
    type: "call",
    id: `c${nextId++}`,
    thread: null,
    model: SONNET,
    final: true,
    tokens: counts(output),
    ...more,
  }
);
const tool = (by, kind, target) => ({
  type: "tool",
  id: `t${nextId++}`,
  call: by.id,
  thread: by.thread,
  name: kind,
  kind,
  target,
});
const end = (ending = "done") => ({ type: "end", ending, text: "", denials: [] });

function total(calls, more = {}) {
  const models = {};
  for (const { model, tokens: used } of calls) {
    const sum = sumTokens([models[model]?.tokens ?? tokens(), used]);
    models[model] = { tokens: sum, usd: price(model, sum) };
  }
  return {
    type: "total",
    session: "s",
    usd: Object.values(models).reduce((sum, { usd }) => sum + usd, 0),
    models,
    ...more,
  };
}

function account(...turns) {
  return accountUnder(RULES, turns);
}

function accountUnder(rules, turns) {
  const records = accountRun(
    turns.map((turn, index) => {
      const { events, ...request } = Array.isArray(turn) ? { events: turn } : turn;
      return {
        request: {
          turn: index + 1,
          stage: "task",
          command: null,
          resume: index > 0 ? "s" : null,
          ...request,
        },
        events: events.map((event, at) => ({ ...event, at })),
        milestone: 1,
        unreadable: 0,
        exit: null,
        po: null,
      };
    }),
    rules,
  );
  const stages = summarizeStages(records, "");
  const usdBy = (list) =>
    Object.fromEntries(list.filter(({ usd }) => usd !== 0).map(({ stage, usd }) => [stage, usd]));
  return {
    records,
    stages,
    spending: summarizeSpending(records),
    byStage: usdBy(stages.stages),
    byPhase: usdBy(stages.phases),
    byActivity: Object.fromEntries(stages.activities.map(({ activity, usd }) => [activity, usd])),
  };
}

/** Calls of $1 each. A step lists its call's tools, each as its kind and target. */
function calling(...steps) {
  const calls = steps.map(() => call(1e5));
  const events = steps.flatMap((tools, index) => [
    calls[index],
    ...tools.map((use) => tool(calls[index], ...use.split(/ (.*)/s))),
  ]);
  return [...events, end()];
}

describe("a helper skill", () => {
  const skill_packs = { plan: "pack", build: "pack", trees: "pack", tdd: "pack" };
  const BUILD = [["skill trees"], ["shell git worktree add .trees/a"], [
    "edit /w/.trees/a/src/a.ts",
  ], []];
  const byStage = (rules, ...turns) =>
    accountUnder({ ...RULES, skill_packs, phases: {}, ...rules }, turns).byStage;

  const knownBy = {
    "the manifest": { helper_skills: { pack: ["trees"] } },
    "its phase": { phases: { build: "execution", trees: "execution" } },
    "its caller's text": { named_skills: { build: ["trees"] } },
  };
  for (const [source, rules] of Object.entries(knownBy)) {
    it(`that is known by ${source} hands the build back to its caller`, () => {
      const events = calling(["skill build"], ...BUILD);
      assert.deepEqual(byStage(rules, events), { "(none)": 1, "build": 3, "trees": 1 });
    });
  }

  it("is none if its caller has done its own work, or if the manifest says so", () => {
    const handOver = calling(["skill build"], ["edit /w/docs/plan.md"], ...BUILD);
    assert.equal(byStage(knownBy["its caller's text"], handOver).trees, 3);
    const rules = { ...knownBy["its phase"], helper_skills: { pack: [] } };
    assert.equal(byStage(rules, calling(["skill build"], ...BUILD)).trees, 3);
  });

  it("hands back at the end of a turn, and leaves a design skill no code", () => {
    const rules = knownBy["the manifest"];
    const asked = { command: "build", events: calling(["skill trees"], []) };
    assert.deepEqual(byStage(rules, asked, calling([])), { build: 2, trees: 1 });
    assert.deepEqual(byStage(rules, { command: "plan", events: calling(...BUILD) }), {
      "plan": 1,
      "trees": 1,
      "implementation (no skill)": 2,
    });
  });

  it("keeps a subagent that reviews, and hands back one that builds", () => {
    const dispatch = (path) => {
      const main = call(1e5);
      const started = tool(main, "subagent", "general");
      const inner = call(1e5, { thread: started.id });
      return [main, started, inner, tool(inner, "edit", path)];
    };
    const events = [
      ...calling(["skill trees"]),
      ...dispatch("/w/review.md"),
      ...dispatch("/w/src/a.ts"),
    ];
    assert.deepEqual(byStage(knownBy["the manifest"], { command: "build", events }), {
      "build": 2,
      "trees": 1,
      "trees [subagent]": 1,
      "build [subagent]": 1,
    });
  });
});

describe("a call's activity", () => {
  const cases = {
    "reading": [["read /w/src/a.ts"], ["skill plan"], [
      "shell cd src && grep -rn x . 2>/dev/null | head",
    ]],
    "writing notes": [["edit /w/docs/plan.md"], ["shell cat > plan.md <<EOF\nnpm test\nEOF"]],
    "editing code": [["read /w/a.md", "edit /w/package.json"], ["shell echo x >> src/a.ts"]],
    "running tests": [["shell npm test 2>&1 | tail"], ["shell sh run.sh"]],
    "other commands": [["shell git status && git commit -m x"]],
    "other tools": [["other "]],
    "subagents": [["subagent general", "read /w/a.md"]],
    "talking with the PO": [[]],
  };
  for (const [activity, steps] of Object.entries(cases)) {
    it(`is ${activity} by its tools`, () => {
      const { byActivity } = accountUnder({ ...RULES, test_command: "sh run.sh" }, [
        calling(...steps),
      ]);
      assert.deepEqual(byActivity, { [activity]: steps.length });
    });
  }

  it("is unknown if it shows no tool and the agent need not report any", () => {
    const { byActivity } = accountUnder({ ...RULES, mayHideTools: true }, [calling([])]);
    assert.deepEqual(byActivity, { unknown: 1 });
  });
});

describe("the ledger", () => {
  it("bills a call to the skill in force, and the first code under a design skill to implementation", () => {
    const [a, b, c, d, e] = [1e5, 2e5, 3e5, 4e5, 5e5].map((n) => call(n));
    const missed = tool(b, "skill", "nope");
    const { byStage, byPhase, records } = account([
      ...[a, tool(a, "skill", "pack:plan"), b, tool(b, "edit", "/w/docs/plan.md"), missed],
      { type: "tool_result", id: missed.id, ok: false },
      ...[
        c,
        tool(c, "edit", "/w/src/a.ts"),
        d,
        tool(d, "skill", "tdd"),
        e,
        tool(e, "edit", "/w/src/b.ts"),
      ],
      ...[total([a, b, c, d, e]), end()],
    ]);
    assert.deepEqual(byStage, { "(none)": 1, "plan": 2, "implementation (no skill)": 7, "tdd": 5 });
    assert.deepEqual(byPhase, { "orientation": 1, "writing-plans": 2, "execution": 12 });
    assert.deepEqual(records[0].skills.map(({ skill, resolved }) => [skill, resolved]), [[
      "plan",
      true,
    ], [
      "nope",
      false,
    ], ["tdd", true]]);
    assert.deepEqual(records[0].pricing_check, { calls_usd: 15, reported_usd: 15, ok: true });
  });

  it("keeps a stage after an edit that failed, and gives a shown compaction and a cut-off subagent their own", () => {
    const [a, b, c] = [call(1e5), call(2e5), call(4e5, { compacts: true })];
    const [edit, started] = [tool(a, "edit", "/w/src/a.ts"), tool(b, "subagent", "helper")];
    const failure = ({ id }) => ({ type: "tool_result", id, ok: false });
    const events = [
      a,
      edit,
      failure(edit),
      b,
      started,
      call(8e5, { thread: started.id }),
      failure(started),
      c,
      end(),
    ];
    const { byStage, stages } = account({ events, command: "plan" });
    assert.deepEqual(byStage, { "plan": 3, "plan [subagent]": 8, "(compaction)": 4 });
    assert.equal(stages.stages.find(({ subagent }) => subagent).wall_s, 2);
  });

  it("counts a repeated result once, and a cumulative total by its growth", () => {
    const [a, b] = [call(1e5), call(2e5)];
    const { records } = account([a, total([a]), end(), total([a]), end()], [
      b,
      total([a, b]),
      end(),
    ]);
    assert.deepEqual(records.map(({ usd }) => usd), [1, 2]);
  });

  it("sees a total restart, also when the second turn is the dearer", () => {
    const [a, b] = [call(1e5), call(3e5)];
    assert.deepEqual(
      account([a, total([a]), end()], [b, total([b]), end()]).records.map(({ usd }) => usd),
      [1, 3],
    );
  });

  it("marks a killed turn as a lower bound, whether or not the next total holds its calls", () => {
    const [a, b, c] = [call(1e5), call(2e5), call(4e5)];
    for (const inLastTotal of [[a, b, c], [a, c]]) {
      const { records, spending } = account([a, total([a]), end()], [b], [
        c,
        total(inLastTotal),
        end(),
      ]);
      assert.deepEqual(records.map((turn) => [turn.usd, turn.usd_is_lower_bound]), [[1, false], [
        2,
        true,
      ], [4, false]]);
      assert.equal(spending.usd_is_lower_bound, true);
    }
  });

  it("names the spend that no call explains", () => {
    const [a, unseen] = [call(1e5), call(5e4)];
    assert.deepEqual(account([a, { type: "compaction" }, total([a, unseen]), end()]).byStage, {
      "(none)": 1,
      "(compaction)": 0.5,
    });
    const { byStage, records } = account([a, total([a, unseen]), end()]);
    assert.deepEqual(byStage, { "(none)": 1, "(fallback and other calls)": 0.5 });
    assert.equal(records[0].pricing_check.ok, false);
  });

  it("gives a subagent the rest of its model's total when only the start of its calls is known", () => {
    const a = call(1e5);
    const spawn = tool(a, "subagent", "spec-reviewer");
    const whole = call(2e4, { thread: spawn.id, model: FABLE });
    const { byStage } = account([
      a,
      spawn,
      { ...whole, final: false, tokens: tokens({ output: 1 }) },
      total([a, whole]),
      end(),
    ]);
    assert.deepEqual(byStage, { "(none)": 1, "review [subagent]": 1 });
  });

  it("gives null, not 0, where neither the CLI nor the table has a price", () => {
    const unpriced = call(1e5, { model: "mystery" });
    const unreported = account([unpriced, end()]).spending;
    assert.deepEqual([unreported.usd, unreported.usd_list], [null, null]);
    const reported = account([unpriced, total([unpriced]), end()]).spending;
    assert.deepEqual([reported.usd, reported.usd_list], [0.700008, null]);
  });

  it("sums to the CLI's total in every view, and gives each stage what its calls cost", () => {
    const count = fc.integer({ min: 1, max: 200_000 });
    const step = fc.record({
      used: fc.record({
        input: count,
        output: count,
        cache_read: count,
        cache_write: count,
        cache_write_1h: count,
      }),
      model: fc.constantFrom(SONNET, FABLE),
      then: fc.constantFrom("nothing", "plan", "tdd", "subagent", "unseen"),
    });
    const run = fc.record({
      turns: fc.array(fc.array(step, { minLength: 1, maxLength: 6 }), {
        minLength: 1,
        maxLength: 5,
      }),
      restarts: fc.boolean(),
    });
    fc.assert(
      fc.property(run, ({ turns, restarts }) => {
        const [all, expected] = [[], {}];
        let skill = "(none)";
        const bill = (stage, billed) => {
          all.push(billed);
          expected[stage] = (expected[stage] ?? 0) + price(billed.model, billed.tokens);
          return billed;
        };
        const { stages, spending, byStage } = account(...turns.map((steps) => {
          const from = restarts ? all.length : 0;
          const events = steps.flatMap(({ used, model, then }) => {
            const main = bill(skill, call(0, { tokens: used }));
            if (then === "plan" || then === "tdd") {
              skill = then;
              return [main, tool(main, "skill", skill)];
            }
            if (then === "unseen") {
              bill("(fallback and other calls)", call(0, { tokens: used, model }));
            }
            if (then !== "subagent") return [main];
            const spawn = tool(main, "subagent", "general");
            return [
              main,
              spawn,
              bill(`${skill} [subagent]`, call(0, { tokens: used, model, thread: spawn.id })),
            ];
          });
          return [...events, total(all.slice(from), { restarts }), end()];
        }));
        const near = (a, b) => assert.ok(Math.abs(a - b) < 1e-8, `${a} is not ${b}`);
        near(spending.usd, total(all).usd);
        near(stages.activities.reduce((sum, { usd }) => sum + usd, 0), spending.usd);
        for (const view of [stages.stages, stages.commands, stages.phases]) {
          near(view.reduce((sum, { usd }) => sum + usd, 0), spending.usd);
          assert.equal(
            view.reduce((sum, stage) => sum + stage.tokens, 0),
            totalTokens(sumTokens(all.map((c) => c.tokens))),
          );
        }
        for (const stage of Object.keys({ ...expected, ...byStage })) {
          near(byStage[stage], expected[stage]);
        }
      }),
      { seed: 20260105, numRuns: 150 },
    );
  });
});
