import { join } from "@std/path";
import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { costsAround, inFolder, writeCell } from "../../tests/support/fake_runs.ts";
import { readJson } from "../../tests/support/flowbench.ts";
import { loadRuns } from "../analysis/dataset/load_campaign.ts";
import { analyze } from "../analysis/results.ts";
import { analyzeFolder } from "./publish.ts";
import { titled } from "./titled.ts";

function writeRuns(out, configs) {
  for (const [config, { passes, usd, ...score }] of Object.entries(configs)) {
    const titles = { task_title: "Split a bill", ...score };
    writeCell(out, {
      config,
      costs: costsAround(usd, 20),
      passes,
      score: titles,
      meta: { label: `${config}-label` },
    });
  }
}

describe("a report to forward", () => {
  it(
    "goes by titles, gives the dollars of 100 tasks, and leaves the names in results.json",
    inFolder(async (out) => {
      writeRuns(out, {
        bare: { passes: 6, usd: 1, config_title: "Claude Code alone" },
        sp: {
          passes: 19,
          usd: 3,
          config_title: "Superpowers",
          conformance: [{ rule: "TDD", result: "held", detail: "" }],
        },
      });
      assert.match(await analyzeFolder(out), /Use sp, if/);
      const page = Deno.readTextFileSync(join(out, "results.html"));
      const [opening] = page.split("<body>")[1].split("<details>");
      const words = opening.replace(/<[^>]*>/g, " ");
      assert.match(words, /Superpowers against Claude Code alone/);
      assert.match(words, /For 100 tasks that comes to \$200\.00 more/);
      assert.doesNotMatch(
        words,
        /\b(sp|bare|F1|TDD|PO|pairs?|intervals?|points|configs?|baseline|p =)\b/,
      );
      assert.deepEqual([...new Set(words.match(/\d+%/g))].sort(), ["30%", "95%"]);
      assert.match(words, /rules that only it has +– +20 of 20 times/);
      assert.match(page, /Split a bill<small>/);
      assert.match(page, /Superpowers is the config sp\./);
      const { comparisons: [{ config, tasks }] } = readJson(out, "results.json");
      assert.deepEqual([config, tasks], ["sp", ["F1"]]);
    }),
  );

  it(
    "pools no two configs that share a title, and gives a baseline no second rate",
    inFolder((out) => {
      writeRuns(out, {
        bare: { passes: 10, usd: 1 },
        sp: { passes: 20, usd: 3, config_title: "Superpowers" },
        spd: { passes: 15, usd: 3, config_title: "Superpowers" },
      });
      for (const config of ["bare", "spd"]) {
        writeCell(out, {
          config,
          task: "F2",
          costs: costsAround(1, 20),
          score: { config_title: config === "spd" ? "Superpowers" : undefined },
          meta: { label: `${config}-label` },
        });
      }
      const { comparisons } = titled(analyze(loadRuns(out))).results;
      assert.deepEqual(comparisons.map(({ config }) => config), [
        "Superpowers (sp-label)",
        "Superpowers (spd-label)",
      ]);
      assert.deepEqual(comparisons.map(({ headline }) => headline.reason.match(/\d+%/g)), [
        ["100%"],
        ["88%"],
      ]);
      assert.match(comparisons[0].headline.reason, /50 in 100 more/);
    }),
  );
});
