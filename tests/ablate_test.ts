import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { copyFiles, exists } from "../lib/system/files.ts";
import { expectExit, scratch } from "./support/flowbench.ts";
import { costing } from "./support/matrix.ts";
import { pricedBench } from "./support/priced_workers.ts";
import { act, assertDollars, po, say, scriptedModel } from "./support/scripted_model.ts";
import { SOLVE, TINY_TASK, tinyBench, writeFiles } from "./support/tiny_bench.ts";

const page = (name, description) =>
  `---\nname: ${name}\ndescription: ${description}\n---\nDo it.\n`;

describe("ablate", () => {
  it("needs no task and no run to measure a pack", async () => {
    const cwd = writeFiles(scratch(), {
      "bench.jsonc": {},
      "variants/kit/skills/idle/SKILL.md": page("idle", "i".repeat(600)),
    });
    const { parts } = (await expectExit(0, ["ablate", "kit", "--json"], { cwd })).json();
    const [{ part, standing_bytes, fired, usd }] = parts;
    assert.deepEqual([part, fired, usd], ["skill:idle", null, null]);
    assert.ok(standing_bytes > 600 && standing_bytes < 1200, `${standing_bytes}`);
  });

  it("measures each part on the real CLI, and reads its use from the stored runs", async () => {
    const cwd = tinyBench({
      "tasks/app/CLAUDE.md": `## Style\n${"s".repeat(2000)}\n`,
      "packs/kit.jsonc": { source: { folder: "packs/kit" }, wiring: "plugin" },
      "packs/kit/skills/used/SKILL.md": page("used", "u".repeat(100)),
      "packs/kit/skills/idle/SKILL.md": page("idle", "i".repeat(600)),
      "packs/configs.jsonc": { configs: { kit: { packs: ["kit"] } } },
      "bench.jsonc": { settings: { budgetUsd: 100 } },
    });
    const first = { input: 0, output: 0, cache_write: 1000 };
    const later = { input: 0, output: 10_000, cache_read: 1000 };
    await using model = await scriptedModel({
      worker: [
        { ...act({ do: "skill", name: "kit:used" }), tokens: first },
        { ...SOLVE, tokens: later },
        { ...say("Done."), tokens: later },
      ],
      po: [po("done")],
    });
    await expectExit(0, ["run", "kit"], { cwd, model });
    const calls = model.exchanges.length;

    const { parts, never_fired } =
      (await expectExit(0, ["ablate", "kit", "--json"], { cwd, model })).json();
    assert.equal(model.exchanges.length, calls);
    assert.ok(!exists(join(cwd, "ablate")));
    const expected = { "skill:used": 100, "section:Style": 2000, "skill:idle": 600 };
    assert.deepEqual(parts.map(({ part }) => part), Object.keys(expected));
    for (const { part, standing_bytes } of parts) {
      const framing = standing_bytes - expected[part];
      assert.ok(framing > 0 && framing < 600, `${part}: ${standing_bytes}`);
    }
    const [used, style, idle] = parts;
    assert.deepEqual([used.fired, style.fired, idle.fired], [1, null, 0]);
    assert.deepEqual(never_fired, ["skill:idle"]);
    // Two calls under the skill, at $10 and $0.10 a million for output and cache reads.
    assert.equal(used.usd.toFixed(4), "0.2002");
    // A token is written to the cache once, at $2.50 a million, and read twice.
    assert.equal(idle.carrying_usd.toFixed(8), (idle.standing_bytes / 4 * 2.7e-6).toFixed(8));
  });
});

describe("a part that works through a hook", () => {
  it("has fired if the hook injects it, and so has a hook that only calls a model", async () => {
    const start = { type: "command", command: 'cat "${CLAUDE_PLUGIN_ROOT}/skills/rules/SKILL.md"' };
    const cwd = tinyBench({
      "variants/kit/.claude-plugin/plugin.json": { name: "kit" },
      "variants/kit/skills/rules/SKILL.md": `${
        page("rules", "Rules.")
      }Always ask before you build.\n`,
      "variants/kit/skills/idle/SKILL.md": page("idle", "Idle."),
      "variants/kit/hooks/hooks.json": { hooks: { SessionStart: [{ hooks: [start] }] } },
      "variants/judge/.claude-plugin/plugin.json": { name: "judge" },
      "variants/judge/skills/unused/SKILL.md": page("unused", "Unused."),
      "variants/judge/hooks/hooks.json": {
        hooks: { Stop: [{ hooks: [{ type: "prompt", prompt: "Is it finished? $ARGUMENTS" }] }] },
      },
      "packs/configs.jsonc": { configs: { both: { packs: ["kit", "judge"] } } },
    });
    const verdict = costing(0.5, say('{"ok": true}'));
    await using model = await scriptedModel({
      worker: [SOLVE],
      intercept: ({ body }) => body.includes("Is it finished?") ? verdict : undefined,
    });
    const { workflow } = (await expectExit(0, ["run", "both", "--json"], { cwd, model })).json();
    assert.deepEqual(workflow.packs_fired, { kit: true, judge: true });
    const { parts, never_fired } = (await expectExit(0, ["ablate", "both", "--json"], { cwd }))
      .json();
    assert.deepEqual(never_fired.sort(), ["skill:idle", "skill:unused"]);
    assert.equal(parts.find(({ part }) => part === "skill:rules").removable, false);
    assert.equal(parts[0].part, "hook:Stop");
    assertDollars(parts[0].usd, 0.5);
  });
});

describe("ablate --budget", () => {
  it("copes with a repo's skill that only some tasks have", async () => {
    const skill = { "tasks/later/.agents/skills/new/SKILL.md": page("new", "New.") };
    const work =
      `bill 1; solve; echo '{"type": "tool", "kind": "edit", "target": "src/greet.mjs"}'`;
    const cwd = writeFiles(pricedBench({ bare: work }, 2), skill);
    copyFiles(join(cwd, "tasks/app"), join(cwd, "tasks/later"));
    writeFiles(cwd, { "tasks/greet.jsonc": { ...TINY_TASK, repo: { folder: "tasks/later" } } });
    const { stdout } = await expectExit(0, ["ablate", "bare", "--budget=10"], { cwd });
    assert.match(stdout, /^skill:new +inconclusive +2 /m);
    assert.match(stdout, /Hidden tests cannot see what your team's conventions are for/);
  });
});
