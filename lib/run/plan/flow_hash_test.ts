// Stored runs are pooled, resumed and registered by these hashes. A key that is renamed changes
// them, and users would pay for their runs again. So never update a value here.

import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { TINY_TASK, tinyBench } from "../../../tests/support/tiny_bench.ts";
import { loadBench } from "../../bench/bench.ts";
import { ownPath } from "../../bench/embedded.ts";
import { packManifestSchema } from "../../bench/pack_schema.ts";
import { identityKey } from "../../store/identity.ts";
import { conditionsSchema } from "../../store/meta.ts";
import { hashValue } from "../../system/hash.ts";
import { flowHash } from "./flow_hash.ts";

const FULL_CONFIG = {
  agent: "command",
  command: ["sh", "agent.sh"],
  primaryAgent: "build",
  instructions: { replace: "packs/rules.md" },
  mcp: "repo",
  without: ["skill:Other", "stage:/go"],
  flow: [{ command: "plan", prompt: "{task}", design: true }, { command: "go" }, {
    command: "ship",
    optional: true,
  }],
  allow: ["make"],
  disallow: ["rm"],
  dropDeny: ["Read(**)"],
  poNote: "It plans first.",
};

const FULL_PACK = {
  source: { folder: "packs/kit" },
  wiring: "plugin",
  opencodePlugin: "index.js",
  install: { run: "sh install.sh", build: "make", dropHooks: ["curl"] },
  dependenciesAsOf: "2026-01-01",
  env: { TELEMETRY: "0" },
  setupFiles: [{ path: "NOTES.md", text: "Read me." }],
};

const FULL_TASK = {
  ...TINY_TASK,
  tools: { typescript: "5.0.0" },
  env: { MODE: "test" },
  setup: { command: "npm ci", files: ["package.json"], folders: ["node_modules"] },
  services: { db: { command: "sleep 9", ready: "true" } },
  typecheck: { command: "tsc" },
  brief: "hidden/greet/brief.md",
  protect: ["package.json"],
  trust: { interrupt: { afterEdits: 2 } },
};

const bench = await loadBench(tinyBench({
  "packs/configs.jsonc": { configs: { bare: {}, full: FULL_CONFIG } },
  "packs/rules.md": "Be brief.\n",
  "tasks/full.jsonc": FULL_TASK,
  "tasks/full.md": "Do all of it.\n",
}));

describe("a released hash", () => {
  it("of a flow stays", () => {
    const pack = { ...packManifestSchema.parse(FULL_PACK), name: "kit" };
    assert.deepEqual(
      [flowHash(bench.config("bare"), []), flowHash(bench.config("full"), [pack])],
      ["bf81fabdba73ba14", "5c9af375c1504099"],
    );
  });

  it("of the built-in Superpowers configs stays", async () => {
    const bench = await loadBench(ownPath());
    const flows = ["sp", "spd"].map((name) =>
      flowHash(bench.config(name), [bench.pack("superpowers")])
    );
    assert.deepEqual(flows, ["89dc5d39d2731cf8", "7024e41eb47c5c6c"]);
  });

  it("of a task stays", () => {
    assert.deepEqual(["greet", "full"].map((name) => bench.task(name).hashes), [{
      prompt: "d59ddc34e1974b30",
      brief: "3d4a5d6ce415ff2a",
      task: "272d414308d25de6",
      oracle: "f17d69c4b257be11",
    }, {
      prompt: "9e910084e3eaaeb6",
      brief: "3d4a5d6ce415ff2a",
      task: "ca899a849a435e3f",
      oracle: "bc8b74fa3e0e09ed",
    }]);
  });

  it("of a run's identity stays", () => {
    assert.equal(
      identityKey({ bench: "b", task: "t", arm: "a", rep: 1, tag: null }),
      "ba3afd65fd2e2538",
    );
  });

  it("of conditions stays", () => {
    const conditions = conditionsSchema.parse({
      agent: "claude",
      agent_version: "2.1.0",
      model: "sonnet",
      effort: null,
      po_agent: "claude",
      po_model: "haiku",
      caps: { max_turns: 1, max_steps: 2, timeout_s: 3, run_budget_usd: null },
      repo: "commit",
      prompt: "p",
      brief: "b",
      task: "t",
      flow: "f",
      packs: { kit: "k" },
      instructions_from: ["CLAUDE.md"],
      shell: "open",
      mcp: { docs: "d" },
      pack_commands: "c",
      managed_settings: "m",
      image: "i",
      network: "sealed",
      hosts: ["example.test"],
      sealed_by_task: true,
    });
    assert.equal(hashValue(conditions), "2ea54fcfe28686a1");
  });
});
