import assert from "node:assert/strict";
import { join } from "@std/path";
import { describe, it } from "@std/testing/bdd";
import { command as analyze } from "../../../scripts/analyze.ts";
import { type FakeRun, inFolder, invoke, writeRun } from "../../../tests/support/fake_runs.ts";
import { plan } from "../../../tests/support/plan.ts";
import { loadRegistration } from "../../store/registration.ts";
import { writeText } from "../../system/files.ts";
import type { Entry } from "../dataset/dataset.ts";
import type { Results } from "../results.ts";
import { loadLookGate } from "./look_gate.ts";
import { termsAsRegistered } from "./terms.ts";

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
  flags = {},
): Promise<Results & { code: number; says: string }> {
  const { code, stdout } = await invoke(analyze, { out, gate: true, json: true, ...flags });
  const results: Results = JSON.parse(stdout);
  const says = [
    ...results.comparisons.map(({ gate }) => gate.reason),
    ...results.deviations.map(({ text }) => text),
  ];
  return { ...results, code, says: says.join("\n") };
}

describe("a registration", () => {
  async function registerAndRun(out: string, flags): Promise<void> {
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
