import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { exists } from "../lib/system/files.ts";
import { expectExit } from "./support/flowbench.ts";
import { needing } from "./support/needs.ts";
import { TINY_TASK, tinyBench } from "./support/tiny_bench.ts";

const config = (keys) => ({ "packs/configs.jsonc": { configs: { mine: keys } } });
const trust = (keys) => ({ ...config({}), "tasks/greet.jsonc": { ...TINY_TASK, trust: keys } });

const MISTAKES = {
  "an effort": [
    config({ effort: "hihg" }),
    /configs\.jsonc:4: unknown effort "hihg"\. Did you mean "high"/,
  ],
  "an agent": [
    config({ agent: "claud" }),
    /configs\.jsonc:4: unknown agent "claud"\. Did you mean "claude"/,
  ],
  "a flow with no task": [
    config({ flow: [{ command: "plan" }] }),
    /jsonc:4: .*never be told the task/,
  ],
  "a placeholder": [
    config({ flow: [{ prompt: "{task} on {Base}" }] }),
    /placeholders are \{task\}, \{base\}/,
  ],
  "a slash command": [
    config({ flow: [{ prompt: "/plan {task}" }] }),
    /slash command under "command"/,
  ],
  "a setting's place": [
    { "bench.jsonc": { budgetUsd: 5 } },
    /bench\.jsonc:2: .*"budgetUsd"\. Put it under "settings"/,
  ],
  "a skill's file name": [
    { "variants/mine/plan/skill.md": "Plan.\n" },
    /skill\.md: rename it to SKILL\.md/,
  ],
  "the uninterrupted task": [
    trust({ interrupt: { afterEdits: 1, baseline: "gret" } }),
    /unknown task "gret"/,
  ],
  "a milestone's number": [
    trust({ meantToChange: [{ matching: "a", milestone: 4 }] }),
    /unknown milestone "4"/,
  ],
};

describe("a mistake that would quietly change what is measured", () => {
  for (const [what, [files, message]] of Object.entries(MISTAKES)) {
    // A file system that ignores letter case finds the skill.
    it(
      `in ${what} is refused before any run`,
      what.includes("skill") ? needing("linux") : {},
      async () => {
        const cwd = tinyBench(files);
        assert.match((await expectExit(2, ["run", "mine", "--rehearse"], { cwd })).stderr, message);
        assert.ok(!exists(join(cwd, "rehearsal/runs/mine-r1")));
      },
    );
  }
});
