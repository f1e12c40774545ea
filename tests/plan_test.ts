import assert from "node:assert/strict";
import { join } from "@std/path";
import { describe, it } from "@std/testing/bdd";
import type { Entry } from "../lib/analysis/dataset/dataset.ts";
import { loadLookGate } from "../lib/analysis/fixed/look_gate.ts";
import { loadRegistration } from "../lib/store/registration.ts";
import { termsAsRegistered } from "../lib/analysis/fixed/terms.ts";
import { reachWarnings } from "../lib/analysis/forecast/best_case.ts";
import type { Forecast } from "../lib/analysis/forecast/forecast.ts";
import type { Results } from "../lib/analysis/results.ts";
import { exists, writeText } from "../lib/system/files.ts";
import { command as analyze } from "../scripts/analyze.ts";
import { command } from "../scripts/plan.ts";
import { type FakeRun, inFolder, invoke, writeCell, writeRun } from "./support/fake_runs.ts";

type Flags = Record<string, string | true>;

const PUBLISHED_MATRIX =
  "bare 1-3\nsp 1-3\nspd 1-3\nmp 1-3\nboth 1\nbare 1-2 F2\nspd 1-2 F2\nmp 1-2 F2\n";

function plan(out: string, matrix: string, flags: Flags = {}): ReturnType<typeof invoke> {
  const task = JSON.stringify({
    repo: { folder: "tasks/app" },
    oracle: { command: "true" },
    requirements: [{ id: "R1" }],
  });
  const files = {
    "bench.jsonc": '{ "defaultTask": "F1" }',
    "packs/configs.jsonc": JSON.stringify({
      configs: { bare: {}, sp: {}, spd: {}, both: {}, mp: { packs: ["notes"] } },
    }),
    "packs/notes.jsonc": '{ "source": { "folder": "packs/notes" } }',
    "packs/notes/skills/note/SKILL.md":
      "---\nname: note\ndescription: Takes notes.\n---\nTake notes.\n",
    "tasks/app/README.md": "An app.\n",
    "tasks/F1.jsonc": task,
    "tasks/F1.md": "Do one thing.",
    "tasks/F2.jsonc": task,
    "tasks/F2.md": "Do another.",
    "matrix.txt": matrix,
  };
  const bench = join(out, "bench");
  for (const [path, text] of Object.entries(files)) writeText(join(bench, path), text);
  return invoke(command, { out, bench, ...flags }, join(bench, "matrix.txt"));
}

async function forecast(out: string, matrix: string, flags: Flags = {}): Promise<Forecast> {
  return JSON.parse((await plan(out, matrix, { ...flags, json: true })).stdout);
}

/** A run with the hashes that were registered, unless `run` says otherwise. */
function writeRegisteredRun(out: string, run: FakeRun): void {
  const { tasks, packs, configs } = loadRegistration(out)!;
  const { oracle, "set-up": task, ...hashes } = tasks[run.task ?? "F1"];
  const usd = (run.config === "bare" ? 1 : 2) * (1 + run.rep / 100);
  const { agent, model, flow, network } = configs![run.config];
  const conditions = {
    ...hashes,
    agent,
    model,
    flow,
    network,
    task,
    packs: run.config === "mp" ? packs : {},
  };
  writeRun(out, {
    usd,
    ...run,
    conditions: { ...conditions, ...run.conditions },
    score: { oracle_hash: oracle, ...run.score },
  });
}

/** Each is both an entry and a run to write: no arm here overrides its config. */
function entriesOf(out: string): (Entry & FakeRun)[] {
  return termsAsRegistered(loadRegistration(out)!).entries
    .map((entry) => ({ ...entry, config: entry.arm }))
    .sort((a, b) => a.rep - b.rep);
}

async function gate(
  out: string,
  flags: Flags = {},
): Promise<Results & { code: number; says: string }> {
  const { code, stdout } = await invoke(analyze, { out, gate: true, json: true, ...flags });
  const results: Results = JSON.parse(stdout);
  const says = [
    ...results.comparisons.map(({ gate }) => gate.reason),
    ...results.deviations.map(({ text }) => text),
  ];
  return { ...results, code, says: says.join("\n") };
}

describe("plan", () => {
  it(
    "warns that no outcome of the published matrix gives a verdict on quality",
    inFolder(async (out) => {
      const { comparisons, warnings, price } = await forecast(out, PUBLISHED_MATRIX);
      assert.deepEqual(
        comparisons.map(
          (c) => [c.config, c.smallest_p.toFixed(4), c.quality_in_reach, c.cost_in_reach],
        ),
        [
          ["sp", "0.1000", false, true],
          ["spd", "0.0167", false, true],
          ["mp", "0.0167", false, true],
          ["both", "0.5000", false, false],
        ],
      );
      assert.match(
        warnings.join("\n"),
        /quality is out of reach.*mp \(p = 0\.067\).*With 5 reps.*\n.*cost is out of reach for both/,
      );
      assert.deepEqual([price.to_run, price.usd, price.wall_s], [19, null, null]);
      const pair = (reps: number[]): Entry[] =>
        reps.flatMap((rep) => ["bare", "mp"].map((arm) => ({ arm, task: "F1", rep })));
      assert.deepEqual([[1, 2, 3], [1, 2, 3, 4]].map((reps) => reachWarnings(pair(reps)).length), [
        1,
        0,
      ]);
    }),
  );

  it(
    "prices what is left from earlier runs, never from a rehearsal, and says what a budget buys",
    inFolder(async (out) => {
      writeCell(out, { config: "bare", costs: [0.49, 1.49] });
      writeRun(out, { config: "mp", task: "F2", rep: 1, usd: 2.99, meta: { tag: "smoke" } });
      writeRun(out, { config: "mp", rep: 1, usd: 50, meta: { rehearsal: true } });
      const { price, budget } = await forecast(out, "bare 1-3\nmp 1-3\n", {
        budget: "9",
        jobs: "3",
      });
      assert.deepEqual(price.cells.map((c) => [c.to_run, c.usd?.toFixed(2), c.source]), [[
        1,
        "1.00",
        "this task",
      ], [
        3,
        "3.00",
        "other tasks",
      ]]);
      assert.deepEqual([price.usd?.toFixed(2), price.wall_s?.toFixed(1)], ["10.00", "477.6"]);
      assert.deepEqual([budget?.spent.toFixed(2), budget?.runs, budget?.reps], ["2.00", 3, 2]);
      assert.match(
        (await plan(out, "bare 1\nsp 1")).stdout,
        /price is unknown: make one run of sp/,
      );
      assert.match(
        (await plan(out, "bare 1\nsp 1-2", { "usd-per-run": "4" })).stdout,
        /About \$8\.00/,
      );
    }),
  );

  it(
    "gives power and the reps needed, and shows what looks save and cost",
    inFolder(async (out) => {
      const [{ power, reps_needed }] = (await forecast(out, "bare 1-20\nmp 1-20")).comparisons;
      assert.deepEqual([power.toFixed(3), reps_needed], ["0.492", 36]);
      const { stdout } = await plan(out, "bare 1-20\nmp 1-20", {
        "base-rate": "30%",
        "effect": "0.6",
        "looks": "5,10,15,20",
      });
      assert.match(
        stdout,
        /mp: 27\.9 of 40 runs on average, saving 30%\. Power goes from 97\.9% to 96\.5%/,
      );
    }),
  );

  it(
    "plans the arms that an override makes",
    inFolder(async (out) => {
      const { baseline, comparisons } = await forecast(out, "bare 1\nmp 1", { model: "other" });
      assert.deepEqual([baseline, comparisons[0].config], ["bare@other", "mp@other"]);
    }),
  );

  it(
    "refuses terms that cannot hold, and writes nothing",
    inFolder(async (out) => {
      const cases: [Flags, RegExp][] = [
        [{ effect: "30" }, /--effect is "30".*0\.3 or 30%/],
        [{ effect: "50%" }, /over 100%/],
        [{ margin: "10%" }, /Add --register/],
        [{ baseline: "sp" }, /unknown baseline "sp"/],
        [{ register: true, looks: "2,5" }, /must have exactly reps 1-5/],
        [{ register: true, looks: "4,2" }, /looks must rise/],
        [{ register: true, rule: "superclaude" }, /needs 20 tasks and 20 reps.*--min-tasks/],
      ];
      for (const [flags, message] of cases) {
        await assert.rejects(plan(out, "bare 1-4\nmp 1-4", flags), message);
      }
      await assert.rejects(plan(out, "bare 1-4", { register: true }), /and another config/);
      assert.ok(!exists(join(out, "preregister.jsonc")));
    }),
  );
});

describe("a registration", () => {
  async function registerAndRun(out: string, flags: Flags): Promise<void> {
    await plan(out, "bare 1-5\nmp 1-5", { register: true, ...flags });
    for (const entry of entriesOf(out)) {
      writeRegisteredRun(out, { ...entry, passed: entry.config === "mp" });
    }
  }

  it(
    "is written once, and lets a better candidate through within its cost ceiling",
    inFolder(async (out) => {
      await registerAndRun(out, { "cost-ceiling": "2" });
      await assert.rejects(plan(out, "bare 1-5\nmp 1-5", { register: true }), /written once/);
      const passed = await gate(out);
      assert.deepEqual([passed.code, passed.deviations], [0, []]);

      const path = join(out, "preregister.jsonc");
      writeText(
        path,
        Deno.readTextFileSync(path).replace('"costCeiling": 2', '"costCeiling": 1.5'),
      );
      const failed = await gate(out);
      assert.equal(failed.code, 1);
      assert.match(failed.says, /above the ceiling of 1\.50×\n.*edited after it was written/);
      writeText(path, Deno.readTextFileSync(path).replace('"margin"', '"margn"'));
      await assert.rejects(
        gate(out),
        /preregister\.jsonc:\d+: unknown key "margn"\. Did you mean "margin"/,
      );
    }),
  );

  it(
    "is void under another pack, oracle, flow, model or baseline, and a lost run misses its minimum",
    inFolder(async (out) => {
      await registerAndRun(out, {});
      assert.match((await gate(out, { baseline: "mp" })).says, /not the registered bare/);
      const changes: [Partial<FakeRun>, RegExp][] = [
        [
          { conditions: { packs: { notes: "other" } } },
          /pack of notes was registered as \w+, but is other in 1 run/,
        ],
        [{ score: { oracle_hash: "other" } }, /oracle of F1 was registered/],
        [
          { conditions: { flow: "other" } },
          /flow of mp was registered as \w+, but is other in 1 run/,
        ],
        [
          { conditions: { model: "dearer" } },
          /model of mp was registered as \S+, but is dearer in 1 run/,
        ],
        [
          { conditions: { effort: "high" } },
          /effort of mp was registered as default, but is high in 1 run/,
        ],
        [
          { score: { status: "invalid", passed: null } },
          /needs 5 scored reps.*\nNo score for 1 registered run: mp 5 F1/,
        ],
      ];
      for (const [change, message] of changes) {
        writeRegisteredRun(out, { config: "mp", rep: 5, ...change });
        const { code, says } = await gate(out);
        assert.equal(code, 1);
        assert.match(says, message);
      }
    }),
  );

  it(
    "holds no candidate to the cost ceiling by only some of its tasks",
    inFolder(async (out) => {
      await plan(out, "bare 1-5\nmp 1-5\nbare 1-5 F2\nmp 1-5 F2", {
        "register": true,
        "cost-ceiling": "3",
      });
      for (const entry of entriesOf(out)) {
        const dear = entry.config === "mp" && entry.task === "F2" &&
          { usd: entry.rep === 1 ? 50 : null };
        writeRegisteredRun(out, { ...entry, passed: entry.config === "mp", ...dear });
      }
      const { code, says } = await gate(out);
      assert.deepEqual([code, says], [
        1,
        "quality is better, but the cost ratio covers only 1 of 2 tasks",
      ]);
    }),
  );

  it(
    "keeps added reps out of the verdict, and names runs that came before it",
    inFolder(async (out) => {
      await plan(out, "bare 1-3\nmp 1-3", { register: true });
      for (let rep = 1; rep <= 6; rep++) {
        writeRegisteredRun(out, {
          config: "bare",
          rep,
          passed: false,
          meta: { started_at: "2001-01-01T00:00:00Z" },
        });
        writeRegisteredRun(out, { config: "mp", rep });
      }
      const { code, says, comparisons: [{ quality }] } = await gate(out);
      assert.deepEqual([code, quality.verdict, quality.p], [1, "inconclusive", 0.1]);
      assert.match(
        says,
        /6 runs outside the registered matrix.*\n3 runs began before the registration/,
      );
    }),
  );

  it(
    "gives no-worse only when the interval clears the margin, and then asks for cheaper",
    inFolder(async (out) => {
      for (
        const [margin, usd, expected] of [["29%", 0.5, "0 no-worse"], [
          "28%",
          0.5,
          "1 inconclusive",
        ], [
          "29%",
          3,
          "1 no-worse",
        ]] as const
      ) {
        const folder = join(out, `${margin}-${usd}`);
        await plan(folder, "bare 1-10\nmp 1-10", { register: true, margin });
        for (const entry of entriesOf(folder)) {
          writeRegisteredRun(folder, entry.config === "mp" ? { ...entry, usd } : entry);
        }
        const { code, comparisons } = await gate(folder);
        assert.equal(`${code} ${comparisons[0].quality.verdict}`, expected);
      }
    }),
  );
});

describe("registered looks", () => {
  it(
    "hold later reps back, stop a decided comparison, and let an open one go on",
    inFolder(async (out) => {
      assert.equal(loadLookGate(out)({ arm: "mp", task: "F1", rep: 20 }), "go");
      await plan(out, "bare 1-20\nmp 1-20\nsp 1-20", { register: true, looks: "5,10,15,20" });
      const decide = loadLookGate(out);
      assert.deepEqual([5, 6].map((rep) => decide({ arm: "mp", task: "F1", rep })), [
        "go",
        "wait",
      ]);
      const made = new Map<string, number>();
      for (const entry of entriesOf(out)) {
        if (decide(entry) !== "go") continue;
        writeRegisteredRun(out, { ...entry, passed: entry.config === "mp" });
        made.set(entry.config, entry.rep);
      }
      assert.deepEqual([...made], [["bare", 20], ["mp", 10], ["sp", 20]]);
      const { comparisons: [mp, sp], deviations } = await gate(out);
      assert.deepEqual([mp.quality.verdict, mp.quality.baseline.n, mp.gate.survives], [
        "better",
        10,
        true,
      ]);
      assert.match(mp.sentences.quality, /99\.45% interval.*at the look after 10 reps/);
      assert.deepEqual([sp.quality.verdict, sp.look?.reps, deviations], ["inconclusive", 20, []]);
    }),
  );

  it(
    "give no verdict between looks, and wait for a blocked run to be made again",
    inFolder(async (out) => {
      await plan(out, "bare 1-20\nmp 1-20", { register: true, looks: "10,20" });
      for (const entry of entriesOf(out).slice(0, 19)) {
        writeRegisteredRun(out, { ...entry, passed: entry.config === "mp" });
      }
      writeRegisteredRun(out, {
        config: "mp",
        rep: 10,
        score: { status: "blocked", passed: null },
      });
      const decide = loadLookGate(out);
      const next = { arm: "bare", task: "F1", rep: 11 };
      const [{ quality }] = (await gate(out)).comparisons;
      assert.deepEqual([quality.verdict, quality.p, decide(next)], ["inconclusive", null, "wait"]);
      writeRegisteredRun(out, { config: "mp", rep: 10 });
      assert.deepEqual([decide(next), (await gate(out)).code], ["skip", 0]);
    }),
  );
});
