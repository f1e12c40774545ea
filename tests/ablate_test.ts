import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { exists } from "../lib/system/files.ts";
import { expectExit, scratch } from "./support/flowbench.ts";
import { act, po, say, scriptedModel } from "./support/scripted_model.ts";
import { SOLVE, tinyBench, writeFiles } from "./support/tiny_bench.ts";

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
