import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { expectExit, scratch } from "../support/flowbench.ts";
import { itLoadsServers } from "../support/mcp.ts";
import { tinyBench } from "../support/tiny_bench.ts";

describe("MCP servers", () => {
  itLoadsServers("claude", "plugin_kit_notes");

  it("are refused before a run if they cannot work", async () => {
    const cwd = tinyBench({
      "packs/servers.json": { notes: { command: "notes", env: { TOKEN: "${NOTES_TOKEN}" } } },
      "packs/configs.jsonc": {
        configs: {
          token: { mcp: "packs/servers.json" },
          own: { extends: "token", agent: "command", command: ["sh"] },
          repo: { mcp: "repo" },
        },
      },
    });
    const refusal = async (config) => (await expectExit(2, ["run", config], { cwd })).stderr;
    assert.match(await refusal("token"), /notes needs \$NOTES_TOKEN.*passEnv/);
    assert.match(await refusal("own"), /the agent command cannot load notes/);
    assert.match(await refusal("repo"), /has no MCP server/);
  });

  it("and plugins of the repo are named when they are not loaded", async () => {
    const cwd = tinyBench({
      "tasks/app/.mcp.json": { mcpServers: { docs: { command: "docs" } } },
      "tasks/app/.claude/settings.json": { enabledPlugins: { "kit@ours": true } },
    });
    const { stderr } = await expectExit(0, ["prep", "bare", scratch()], { cwd });
    assert.match(stderr, /runs without these settings.*enabledPlugins.*\.mcp\.json/);
  });
});

describe("MCP servers", () => {
  itLoadsServers("codex");
  itLoadsServers("opencode");
});
