import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { agentNamed } from "./registry.ts";

const PLUGIN = { name: "kit", wiring: "plugin", hooks: { SessionStart: [] } };
const PROJECT = { name: "kit", wiring: "project", hooks: {} };

function obstacles(agent, settings, run) {
  const usual = { shell: "open", sandboxed: true, rehearsal: false, packs: [] };
  return agentNamed(agent).managed.obstacles(settings, { ...usual, ...run }).filter(Boolean);
}

describe("a managed setting", () => {
  /** The agent, its settings, a run that they break, and one that they do not. */
  const cases = [
    ["claude", { permissions: { disableBypassPermissionsMode: "disable" } }, {}, {
      shell: "listed",
    }],
    ["claude", { sandbox: { enabled: true } }, {}, { sandboxed: false }],
    ["claude", { allowManagedHooksOnly: true }, { packs: [PLUGIN] }, { packs: [PROJECT] }],
    ["claude", { disableSideloadFlags: true }, { packs: [PLUGIN] }, { packs: [PROJECT] }],
    ["claude", { strictPluginOnlyCustomization: ["skills"] }, { packs: [PROJECT] }, {
      packs: [PLUGIN],
    }],
    ["claude", { env: { ANTHROPIC_BASE_URL: "http://127.0.0.1:0" } }, { rehearsal: true }, {}],
    ["claude", { permissions: { ask: ["Bash"] } }, {}],
    ["claude", { mcpServers: {} }, {}],
    ["codex", { allowed_sandbox_modes: ["read-only", "workspace-write"] }, {}],
    ["opencode", { permission: { bash: { "*": "deny" } } }, {}],
  ];
  for (const [agent, settings, broken, sound] of cases) {
    it(`stops the ${agent} runs that ${JSON.stringify(settings)} would break`, () => {
      assert.equal(obstacles(agent, settings, broken).length, 1);
      if (sound) assert.deepEqual(obstacles(agent, settings, sound), []);
    });
  }

  it("stops no run with a rule about one command, one file or a tool that is off anyway", () => {
    const permissions = { deny: ["WebFetch", "Read(./.env)", "Bash(curl:*)"] };
    assert.deepEqual(obstacles("claude", { permissions }), []);
    assert.deepEqual(obstacles("opencode", { permission: { bash: { "curl *": "deny" } } }), []);
  });
});
