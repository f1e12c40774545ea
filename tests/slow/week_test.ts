import { describe, it } from "@std/testing/bdd";
import assert from "node:assert/strict";
import { delimiter, join } from "node:path";
import { distribution, PINNED_VERSION } from "../../lib/agents/claude/claude.ts";
import { distinct } from "../../lib/system/collections.ts";
import { remove } from "../../lib/system/files.ts";
import { pathEntries } from "../../lib/system/places.ts";
import { expectExit, pinned, scratch } from "../support/flowbench.ts";
import { logOf, STEADY } from "../support/matrix.ts";
import { grepTasks } from "../support/more_tasks.ts";
import { failure, say, scriptedModel } from "../support/scripted_model.ts";
import { tinyBench } from "../support/tiny_bench.ts";

const OLD = "2.1.294";

const configs = (entries) => ({ "packs/configs.jsonc": { configs: entries } });

describe("a team's week, on the real CLI", () => {
  it("is green, green after an upgrade, and red once the model is worse", async () => {
    const bin = scratch("bin");
    const cwd = tinyBench({
      ...grepTasks(3),
      "packs/today.md": "Be polite. Keep functions short.\n",
      "packs/edited.md": "Be polite.\n",
      ...configs({
        today: { instructions: { replace: "packs/today.md" } },
        edited: { instructions: { replace: "packs/edited.md" } },
      }),
    });
    const install = async (version) => {
      remove(join(bin, "claude"));
      Deno.copyFileSync(await pinned(distribution(version)), join(bin, "claude"));
    };
    let isWorse = false;
    await using model = await scriptedModel({
      ...STEADY,
      intercept: ({ forPo }) => isWorse && !forPo ? say("Done.") : undefined,
    });
    const env = { FLOWBENCH_CLAUDE: "", PATH: [bin, ...pathEntries()].join(delimiter) };
    // So wide a gap takes fewer pairs than the nine that show harm, so two decisions' runs are read.
    const decide = (code, ...words) =>
      expectExit(code, ["decide", ...words, "--gate", "--budget=20", "--gap=70%", "--jobs=2"], {
        cwd,
        model,
        env,
      });

    await install(OLD);
    await decide(0, "today", "edited", "--goal=no-worse");
    await install(PINNED_VERSION);
    const calls = model.exchanges.length;
    const { stdout } = await decide(0, "today", "edited");
    assert.match(stdout, /^Decision 1, begun on [\d-]+, is finished, and is only printed again/);
    assert.equal(model.exchanges.length, calls);
    await decide(0, "today", "edited", "--again");
    isWorse = true;
    assert.match((await decide(1, "today", "--since=2")).stdout, /today is worse than it was/);

    const { decisions } = (await expectExit(0, ["history", "--json"], { cwd })).json();
    assert.deepEqual(
      decisions.map((
        { id, verdict, gate_passed, baseline_runs, candidate_runs },
      ) => [
        id,
        verdict,
        gate_passed,
        baseline_runs.agent_versions.toSorted(),
        candidate_runs.agent_versions,
      ]),
      [
        [1, "no-worse", true, [OLD], [OLD]],
        [2, "no-worse", true, [PINNED_VERSION], [PINNED_VERSION]],
        [3, "worse", false, [OLD, PINNED_VERSION], [PINNED_VERSION]],
      ],
    );
    assert.match(Deno.readTextFileSync(join(cwd, "results.html")), /<h2>Over time<.*<svg/s);
    const analyzed = async (...flags) =>
      (await expectExit(0, ["analyze", "--json", ...flags], { cwd })).json();
    const [latest, first] = [await analyzed(), await analyzed("--decision=1")];
    assert.deepEqual([latest.decisions[0].id, first.decisions[0].id], [3, 1]);
    assert.deepEqual([latest.excluded, first.excluded, latest.deviations], [[], [], []]);
  });

  it("compares two versions of the CLI as two configs, which meet one PO", async () => {
    const cwd = tinyBench({
      ...grepTasks(1),
      ...configs({
        old: { agentVersion: `v${OLD}` },
        bare: {},
        typo: { agentVersion: "2.1.99999" },
      }),
    });
    await using model = await scriptedModel(STEADY);
    const decide = (code, ...words) => expectExit(code, ["decide", ...words], { cwd, model });
    await decide(0, "old", "bare", "--budget=0.1");
    const { stderr } = await decide(0, "old", "bare", "--budget=0.45");
    assert.doesNotMatch(stderr, /differ beyond|began with/);
    const versions = model.exchanges.map(({ request: { forPo, headers } }) =>
      `${forPo ? "PO" : "worker"} ${headers.get("user-agent").match(/[\d.]{5,}/)}`
    );
    assert.deepEqual(distinct(versions), [
      `worker ${OLD}`,
      `PO ${PINNED_VERSION}`,
      `worker ${PINNED_VERSION}`,
    ]);
    assert.match(
      Deno.readTextFileSync(join(cwd, "results.md")),
      /^# Claude Code alone against Claude Code 2.1.294/,
    );
    assert.match(
      (await decide(2, "bare", "typo", "--budget=1")).stderr,
      /configs.jsonc:\d+: typo: cannot get claude 2.1.99999/,
    );
  });

  it("takes more than two lanes, and fewer once the provider throttles", async () => {
    const cwd = tinyBench({ ...grepTasks(3), ...configs({ bare: {}, plain: {} }) });
    const [sessions, held] = [new Set(), new Set()];
    const third = Promise.withResolvers();
    const isPriced = (arm) => logOf(cwd).some((line) => line.includes(arm));
    await using model = await scriptedModel({
      ...STEADY,
      async intercept({ forPo, session }) {
        if (forPo || sessions.has(session)) return undefined;
        sessions.add(session);
        if (!["bare", "plain"].every(isPriced)) return undefined;
        // Three runs must be at work before one goes on.
        if (held.add(session).size !== 3) return await third.promise;
        third.resolve();
        return failure(429, "Slow down", { headers: { "retry-after": "1" } });
      },
    });
    const decide = [
      "decide",
      "bare",
      "plain",
      "--goal=no-worse",
      "--budget=20",
      "--gap=70%",
      "--json",
    ];
    const { stderr, json } = await expectExit(0, decide, { cwd, model });
    assert.match(stderr, /not keeping up: down to \d lanes/);
    assert.deepEqual([json().decisions[0].verdict, json().blocked], ["no-worse", 0]);
  });
});
