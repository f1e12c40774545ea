import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { keychainQuery } from "./login.ts";
import { ownPath } from "../../bench/embedded.ts";
import { expectExit, scratch } from "../../../tests/support/flowbench.ts";
import { writeFiles } from "../../../tests/support/tiny_bench.ts";

const GATEWAY = {
  ANTHROPIC_BASE_URL: "http://127.0.0.1:1",
  ANTHROPIC_AUTH_TOKEN: "dummy-gateway-token",
};
const ELSEWHERE = "http://127.0.0.1:2";
const PERSONAL = { ANTHROPIC_API_KEY: "dummy-personal-key" };

/**
 * What the CLI would be given with no meter.
 * Test files share their variables, so this takes a process of its own.
 */
async function connectWith(settings, { shell = {}, scripted = null, managed = {} } = {}) {
  const request = { place: { home: scratch(), tmp: scratch() }, scripted };
  const code = `
    const { claude } = await import(${
    JSON.stringify(join(ownPath(), "lib/agents/claude/claude.ts"))
  });
    const { MANAGED } = await import(${
    JSON.stringify(join(ownPath(), "lib/agents/claude/managed.ts"))
  });
    MANAGED.folders = [${JSON.stringify(writeFiles(scratch("managed"), managed))}];
    const redacted = [];
    const redactor = { add: (secrets) => redacted.push(...secrets) };
    const { Vault } = await import(${JSON.stringify(join(ownPath(), "lib/agents/vault.ts"))});
    const vault = new Vault(null, redactor);
    const { env } = await claude.connect({ ...${JSON.stringify(request)}, redactor, vault });
    const models = ["sonnet", "Sonnet[1m]", "opus", "mine"].map(claude.modelBehind);
    console.log(JSON.stringify({ env, redacted, login: claude.findLogin(), models }));`;
  const HOME = writeFiles(scratch("home"), { ".claude/settings.json": settings });
  const command = [Deno.execPath(), "eval", "--config", join(ownPath(), "deno.json")];
  const outcome = await expectExit(0, [code], { cwd: HOME, command, env: { HOME, ...shell } });
  return outcome.json();
}

describe("Claude Code's connection", () => {
  it("takes a cloud's variables from the settings only when they switch that cloud on", async () => {
    const clouds = {
      AWS_REGION: "eu-west-1",
      AWS_BEARER_TOKEN_BEDROCK: "dummy-aws-token",
      CLOUD_ML_REGION: "global",
    };
    const bedrock = await connectWith({ env: { ...clouds, CLAUDE_CODE_USE_BEDROCK: 1 } });
    assert.deepEqual([bedrock.env.AWS_REGION, bedrock.env.CLOUD_ML_REGION], [
      "eu-west-1",
      undefined,
    ]);
    assert.ok(bedrock.redacted.includes("dummy-aws-token"));
    assert.match(bedrock.login, /^CLAUDE_CODE_USE_BEDROCK in .*settings\.json$/);
    const vertex = await connectWith({ env: { ...clouds, CLAUDE_CODE_USE_VERTEX: "1" } });
    assert.deepEqual([vertex.env.AWS_REGION, vertex.env.CLOUD_ML_REGION], [undefined, "global"]);
  });

  it("lays the settings over the shell, where an empty value takes a variable away", async () => {
    const { env } = await connectWith({ env: { ...GATEWAY, ANTHROPIC_API_KEY: "" } }, {
      shell: PERSONAL,
    });
    assert.deepEqual([env.ANTHROPIC_AUTH_TOKEN, env.ANTHROPIC_API_KEY], [
      "dummy-gateway-token",
      undefined,
    ]);
  });

  it("leaves a key behind that is not for models", async () => {
    const { env } = await connectWith({}, {
      shell: { ...PERSONAL, ANTHROPIC_ADMIN_KEY: "dummy-admin" },
    });
    assert.deepEqual(Object.keys(env).filter((name) => name.endsWith("KEY")), [
      "ANTHROPIC_API_KEY",
    ]);
  });

  it("sends nothing of the settings' login into a rehearsal", async () => {
    const { env } = await connectWith({ env: GATEWAY, apiKeyHelper: "exit 1" }, {
      scripted: ELSEWHERE,
    });
    assert.deepEqual([env.ANTHROPIC_BASE_URL, env.ANTHROPIC_AUTH_TOKEN], [ELSEWHERE, undefined]);
  });

  it("keeps the switch for a gateway", async () => {
    const { env } = await connectWith({ env: { ...GATEWAY, CLAUDE_CODE_USE_GATEWAY: 1 } });
    assert.equal(env.CLAUDE_CODE_USE_GATEWAY, "1");
  });

  it("asks the keychain for the user's own entry, as the CLI does", () => {
    const query = keychainQuery({ USER: "ada" }).join(" ");
    assert.equal(query, "find-generic-password -a ada -w -s Claude Code-credentials");
  });

  it("redacts a login in managed settings, and gives their cloud the user's credentials", async () => {
    const managed = {
      "managed-settings.json": {
        env: { CLAUDE_CODE_USE_BEDROCK: "1", TEAM_TOKEN: "dummy-old-token" },
      },
      "managed-settings.d/team.json": { env: { TEAM_TOKEN: "dummy-team-token" } },
    };
    const { env, redacted, login } = await connectWith({}, {
      managed,
      shell: { AWS_ACCESS_KEY_ID: "work" },
    });
    assert.deepEqual([env.AWS_ACCESS_KEY_ID, redacted, login], [
      "work",
      ["dummy-team-token", "work"],
      "the managed settings",
    ]);
  });

  it("reads settings as people save them", async () => {
    const saved = `\uFEFF{\r\n  // ours\r\n  "env": ${JSON.stringify(GATEWAY)},\r\n}\r\n`;
    assert.equal((await connectWith(saved)).env.ANTHROPIC_AUTH_TOKEN, "dummy-gateway-token");
  });

  it("leaves an alias to the CLI, unless a variable points it elsewhere", async () => {
    const { models } = await connectWith({ env: { ANTHROPIC_DEFAULT_OPUS_MODEL: "house-model" } });
    assert.deepEqual(models, [null, null, "house-model", "mine"]);
  });
});
