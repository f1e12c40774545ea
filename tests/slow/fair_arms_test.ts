import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { RunIndex } from "../../lib/store/run_index.ts";
import { expectExit } from "../support/flowbench.ts";
import { assertMarks, sentBy } from "../support/requests.ts";
import { skills } from "../support/stand_in_packs.ts";
import { tinyBench } from "../support/tiny_bench.ts";

const ONLY_CLAUDE_MD = {
  "tasks/app/CLAUDE.md": "MARK-TOP\n\n@docs/style.md\n",
  "tasks/app/docs/style.md": "MARK-IMPORTED\n",
  "tasks/app/.claude/rules/team.md": "MARK-RULE\n",
};

describe("agents that are compared", () => {
  for (const host of ["claude", "codex", "opencode"]) {
    it(`${host} gets the instructions of a repo that has only Claude Code's`, async () => {
      const { sent } = await sentBy("bare", { cwd: tinyBench(ONLY_CLAUDE_MD), host });
      assertMarks(sent, ["TOP", "IMPORTED", "RULE"]);
    });
  }

  it("meet one PO, in one command or in several, and hear what else differs", async () => {
    const cwd = tinyBench({
      ...ONLY_CLAUDE_MD,
      ...skills("tasks/app/.claude/skills", ["deploy"]),
      "packs/configs.jsonc": { configs: { bare: {}, cx: { agent: "codex" } } },
      "matrix.txt": "bare 1\ncx 1\n",
    });
    const options = { cwd, hosts: ["codex"] };
    const { stderr } = await expectExit(0, ["matrix", "--rehearse"], options);
    assert.match(stderr, /bare and cx differ .*: only claude loads the repo's skill:deploy/);
    assert.match(stderr, /bare and cx differ .*: model is/);
    assert.doesNotMatch(stderr, /some of the repo's instructions|po_/);

    await expectExit(0, ["run", "bare", "--agent", "codex", "--rehearse"], options);
    const pos = new RunIndex(join(cwd, "rehearsal")).list()
      .map(({ meta }) => `${meta.conditions.po_agent} ${meta.conditions.po_model}`);
    assert.deepEqual(pos, Array(3).fill("claude claude-sonnet-5-5"));
  });

  it("hear that the repo gives each its own instructions", async () => {
    const cwd = tinyBench({
      "tasks/app/CLAUDE.md": "@AGENTS.md\n\nUse subagents.\n",
      "tasks/app/AGENTS.md": "Run the tests.\n",
    });
    await expectExit(0, ["run", "bare", "--rehearse"], { cwd });
    const args = ["run", "bare", "--agent", "codex", "--po-agent", "codex", "--rehearse"];
    const { stderr } = await expectExit(0, args, { cwd });
    assert.deepEqual(stderr.match(/only \w+ reads/g), ["only claude reads"]);
    assert.match(stderr, /po_agent is "claude" against "codex"/);
  });
});
