import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { TINY_TASK, tinyBench } from "../../tests/support/tiny_bench.ts";
import { MAX_USER_FILE_BYTES } from "../system/user_text.ts";
import { loadBench } from "./bench.ts";
import { parseMatrix } from "./matrix_file.ts";

const SKILL = "---\nname: doubt\n---\n";

describe("a bench's files", () => {
  it("mean the same however they were saved", async () => {
    const clean = (await loadBench(tinyBench())).task();
    const root = tinyBench({ "bench.jsonc": '\uFEFF{\r\n\t"DefaultTask": "GREET", // ours\r\n}' });
    const text = JSON.stringify(TINY_TASK, null, "\t").replace('"oracle"', '"Oracle"').replaceAll(
      '"tap"',
      '"TAP"',
    );
    const saved = `\uFEFF${text.replace(/\n}$/, ",\n}").replaceAll("\n", "\r\n")}`;
    Deno.writeFileSync(join(root, "tasks/greet.jsonc"), Buffer.from(saved, "utf16le"));
    const bench = await loadBench(root);
    assert.deepEqual([bench.defaultTask, bench.task().hashes], ["greet", clean.hashes]);
  });

  it("name the file, the line and the nearest valid value of a mistake", async () => {
    const task = (more: object): object => ({ "tasks/greet.jsonc": { ...TINY_TASK, ...more } });
    const cases: [object, RegExp][] = [
      [
        { "bench.jsonc": '{\n"settings": {\n"maxTurn": 3}}' },
        /bench\.jsonc:3: .*Did you mean "maxTurns"/,
      ],
      [{ "bench.jsonc": '{\n"defaultTask": "gret"}' }, /bench\.jsonc:2: .*Did you mean "greet"/],
      [{ "bench.jsonc": '{"name": "a"\n"demo": []}' }, /bench\.jsonc:2: comma expected/],
      [{ "bench.jsonc": '{"name": "a",\n"name": "b"}' }, /bench\.jsonc:2: "name" is given twice/],
      [
        { "bench.jsonc": '{"settings": {"budgetUsd": 1,\n"BudgetUSD": 9}}' },
        /bench\.jsonc:2: "BudgetUSD" is given twice/,
      ],
      [{ "bench.jsonc": "" }, /bench\.jsonc:1: value expected/],
      [{ "bench.jsonc": "[".repeat(100_000) }, /nested too deeply/],
      [{ "bench.jsonc": " ".repeat(MAX_USER_FILE_BYTES + 1) }, /over the limit of 16 MiB/],
      [task({ suite: { command: "x", format: "junt" } }), /greet\.jsonc:7: .*Did you mean "junit"/],
      [task({ brief: "../secret.md" }), /greet\.jsonc:\d+: brief .*inside the bench/],
      [
        task({ extends: "tasks/gone.jsonc" }),
        /greet\.jsonc:\d+: tasks\/gone\.jsonc is not in the bench/,
      ],
      [
        { "packs/configs.jsonc": { configs: { "../up": {} } } },
        /configs\.jsonc:3: .*letters, digits/,
      ],
      [
        { "packs/configs.jsonc": { configs: { a: { instructions: "no.md" } } } },
        /configs\.jsonc:4: no\.md is not in/,
      ],
      [{ "tasks/Greet/task.toml": "" }, /are both the task "Greet"/],
      [{ "variants/Bare/SKILL.md": SKILL }, /"bare" is the baseline/],
    ];
    for (const [files, reason] of cases) {
      await assert.rejects(async () => (await loadBench(tinyBench(files))).task(), reason);
    }
  });

  it("may not ask for a matrix beyond the limit", async () => {
    const bench = await loadBench(tinyBench());
    assert.equal(parseMatrix("BARE\t1 – 3 Greet # ours", bench, { source: "m" }).length, 3);
    assert.throws(
      () => parseMatrix("\nbare 1-999999999", bench, { source: "m" }),
      /m:2: .*over the limit/,
    );
  });
});

describe("variants/", () => {
  it("gives a config for each plugin or folder of skills, which the bench may refine", async () => {
    const bench = await loadBench(tinyBench({
      "variants/plugin/.claude-plugin/plugin.json": { name: "plugin" },
      "variants/mes compétences/doubt/SKILL.md": SKILL,
      "variants/notes/README.md": "Not a workflow.",
      "packs/configs.jsonc": { configs: { plugin: { effort: "high" } } },
    }));
    assert.deepEqual(bench.configs.map(({ name, packs, effort }) => [name, packs, effort]), [
      ["bare", [], undefined],
      ["plugin", ["plugin"], "high"],
      ["mes-compétences", ["mes-compétences"], undefined],
    ]);
    assert.deepEqual([bench.config("A").name, bench.pack("plugin").wiring], ["bare", "plugin"]);
  });
});
