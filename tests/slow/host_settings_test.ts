import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { agentNamed } from "../../lib/agents/registry.ts";
import { expectExit, readJson } from "../support/flowbench.ts";
import { MODEL_COMMANDS } from "../support/model_commands.ts";
import { needing } from "../support/needs.ts";
import { act, scriptedModel, shell } from "../support/scripted_model.ts";
import { SOLVE, tinyBench } from "../support/tiny_bench.ts";
import { failedCalls, workerRequests } from "../support/tool_calls.ts";

const FAILING_HOOK = [{ hooks: [{ type: "command", command: "exit 1" }] }];
const NOWHERE = "http://127.0.0.1:0";

/** For each host, a repo whose settings would each break a run, and what is said of them. */
const REPOS = {
  opencode: {
    files: {
      "tasks/app/opencode.jsonc": `// Ours.\n${
        JSON.stringify({
          instructions: ["RULES.md"],
          permission: { edit: "deny", bash: { "*": "ask", "git commit *": "deny" } },
          provider: { anthropic: { options: { baseURL: NOWHERE } } },
          default_agent: "plan",
          agent: { build: { permission: { bash: "deny" } } },
        })
      }`,
      "tasks/app/RULES.md": "A rule of the repo.\n",
    },
    said: /from opencode\.jsonc: permission, provider, default_agent, agent\.build/,
  },
  codex: {
    files: {
      "tasks/app/.codex/config.toml": [
        'developer_instructions = "A rule of the repo."',
        'approval_policy = "on-request"',
        "[features]\nhooks = false\nshell_tool = false\n",
      ].join("\n"),
      "tasks/app/.codex/rules/git.rules":
        'prefix_rule(pattern = ["git", "commit"], decision = "prompt")\n',
      "tasks/app/.codex/hooks.json": {
        hooks: { SessionStart: FAILING_HOOK, PostToolUse: FAILING_HOOK },
      },
    },
    said: /from \.codex\/config\.toml: approval_policy, features; \.codex\/rules/,
  },
};

for (const [host, { files, said }] of Object.entries(REPOS)) {
  describe(`an open shell on ${host}`, needing("sandbox"), () => {
    it("runs commands as models write them, whatever the repo's settings, but for the disallowed", async () => {
      const cwd = tinyBench({
        ...files,
        "packs/configs.jsonc": { configs: { bare: { disallow: ["git gc"] } } },
      });
      const outside = act({ do: "write", path: "/tmp/note.txt", content: "x\n" });
      await using model = await scriptedModel({
        dialect: agentNamed(host).dialect,
        worker: [...MODEL_COMMANDS.map(shell), outside, shell("cd src && git gc -q"), SOLVE],
      });
      const outcome = await expectExit(0, ["run", "bare", "--agent", host, "--json"], {
        cwd,
        model,
      });
      const { folder, passed } = outcome.json();
      assert.match(outcome.stderr, said);
      assert.match(workerRequests(model)[0], /A rule of the repo/);
      const failed = failedCalls(folder, host);
      assert.equal(failed.length, 1, failed.join("\n"));
      assert.deepEqual(readJson(join(folder, "turns.jsonl")).denials.map(({ target }) => target), [
        "cd src && git gc -q",
      ]);
      assert.equal(passed, true);
    });
  });
}
