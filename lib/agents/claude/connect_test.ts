import assert from "node:assert/strict";
import { join } from "@std/path";
import { afterEach, beforeEach, describe, it } from "@std/testing/bdd";
import { makeFolder, writeText } from "../../system/files.ts";
import { tempFolder } from "../../system/places.ts";
import { Redactor, secretsIn } from "../../system/secrets.ts";
import { modelBehind } from "./aliases.ts";
import { connect } from "./connect.ts";
import { findLogin } from "./login.ts";

const GATEWAY = { ANTHROPIC_BASE_URL: "http://127.0.0.1:1", ANTHROPIC_AUTH_TOKEN: "dummy-gateway-token" };

function replaceEnvironment(env) {
  for (const name of Object.keys(Deno.env.toObject())) Deno.env.delete(name);
  for (const [name, value] of Object.entries(env)) Deno.env.set(name, value);
}

describe("Claude Code's connection", () => {
  let folder;
  let before;
  beforeEach(() => {
    folder = tempFolder();
    before = Deno.env.toObject();
    replaceEnvironment({ HOME: folder.path, PATH: before.PATH });
  });
  afterEach(() => {
    replaceEnvironment(before);
    folder[Symbol.dispose]();
  });

  function connectWith(settings, scripted = null) {
    const text = typeof settings === "string" ? settings : JSON.stringify(settings);
    writeText(join(folder.path, ".claude/settings.json"), text);
    const home = makeFolder(join(folder.path, "private"));
    return connect({ place: { home, tmp: home }, scripted, redactor: new Redactor() });
  }

  it("takes a cloud's variables from the settings only when they switch that cloud on", async () => {
    const clouds = { AWS_REGION: "eu-west-1", AWS_BEARER_TOKEN_BEDROCK: "dummy-aws-token", CLOUD_ML_REGION: "global" };
    const bedrock = (await connectWith({ env: { ...clouds, CLAUDE_CODE_USE_BEDROCK: 1 } })).env;
    assert.deepEqual([bedrock.AWS_REGION, bedrock.CLOUD_ML_REGION], ["eu-west-1", undefined]);
    assert.deepEqual(secretsIn(bedrock), ["dummy-aws-token"]);
    assert.match(findLogin(), /^CLAUDE_CODE_USE_BEDROCK in .*settings\.json$/);
    const vertex = (await connectWith({ env: { ...clouds, CLAUDE_CODE_USE_VERTEX: "1" } })).env;
    assert.deepEqual([vertex.AWS_REGION, vertex.CLOUD_ML_REGION], [undefined, "global"]);
  });

  it("lays the settings over the shell, where an empty value takes a variable away", async () => {
    Deno.env.set("ANTHROPIC_API_KEY", "dummy-personal-key");
    const { env } = await connectWith({ env: { ...GATEWAY, ANTHROPIC_API_KEY: "" } });
    assert.deepEqual(secretsIn(env), ["dummy-gateway-token"]);
  });

  it("sends the settings' login neither to another endpoint nor into a rehearsal", async () => {
    const settings = { env: GATEWAY, apiKeyHelper: "exit 1" };
    assert.equal((await connectWith(settings, "http://127.0.0.1:2")).env.ANTHROPIC_AUTH_TOKEN, undefined);
    Deno.env.set("ANTHROPIC_BASE_URL", "http://127.0.0.1:2");
    const { env } = await connectWith(settings);
    assert.deepEqual([env.ANTHROPIC_BASE_URL, env.ANTHROPIC_AUTH_TOKEN], ["http://127.0.0.1:2", undefined]);
  });

  it("reads settings as people save them, and goes on without broken ones", async () => {
    const saved = `\uFEFF{\r\n  // ours\r\n  "env": ${JSON.stringify(GATEWAY)},\r\n}\r\n`;
    assert.equal((await connectWith(saved)).env.ANTHROPIC_AUTH_TOKEN, GATEWAY.ANTHROPIC_AUTH_TOKEN);
    Deno.env.set("ANTHROPIC_API_KEY", "dummy-personal-key");
    assert.deepEqual(secretsIn((await connectWith('{"env": {')).env), ["dummy-personal-key"]);
  });

  it("leaves an alias to the CLI, unless a variable points it elsewhere", () => {
    Deno.env.set("ANTHROPIC_DEFAULT_OPUS_MODEL", "house-model");
    assert.deepEqual(["sonnet", "Sonnet[1m]", "opus", "mine"].map(modelBehind), [null, null, "house-model", "mine"]);
  });
});
