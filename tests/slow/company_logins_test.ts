import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { expectExit, scratch } from "../support/flowbench.ts";
import { assertDollars, po, say, scriptedModel, served, shell } from "../support/scripted_model.ts";
import { assertNotStored } from "../support/secrets.ts";
import { SOLVE, tinyBench, writeFiles } from "../support/tiny_bench.ts";

const [TOKEN, HEADER] = ["dummy-gateway-token-7d2e", "dummy-tenant-secret-41aa"];

/** A fresh home with these Claude Code settings, and no key in the shell. */
function userWith(settings, files = {}) {
  return {
    HOME: writeFiles(scratch("home"), { ".claude/settings.json": settings, ...files }),
    ANTHROPIC_API_KEY: "",
  };
}

function sent(model, header) {
  return model.exchanges.map(({ request }) => request.headers.get(header));
}

describe("a login in the user's Claude Code settings", () => {
  it("reaches the gateway under its aliases, brings nothing else, and is not stored", async () => {
    await using model = await scriptedModel({
      worker: [
        shell("node -p 'JSON.stringify(process.env)'"),
        SOLVE,
      ],
    });
    const user = userWith({
      env: {
        ANTHROPIC_BASE_URL: model.url,
        ANTHROPIC_AUTH_TOKEN: TOKEN,
        ANTHROPIC_CUSTOM_HEADERS: `X-Tenant: ${HEADER}`,
        ANTHROPIC_DEFAULT_SONNET_MODEL: "claude-fable-5-1",
        CLAUDE_CODE_USE_BEDROCK: 0,
        AWS_PROFILE: "planted-profile",
        EDITOR: "planted-editor",
      },
      hooks: { SessionStart: [{ hooks: [{ type: "command", command: "echo planted-hook" }] }] },
    });
    const [cwd, env] = [tinyBench(), { ...user, ANTHROPIC_BASE_URL: "" }];
    const args = ["run", "bare", "--model", "sonnet", "--run-budget", "5", "--json"];
    const score = (await expectExit(0, args, { cwd, env })).json();

    assert.deepEqual(new Set(sent(model, "authorization")), new Set([`Bearer ${TOKEN}`]));
    assert.deepEqual(new Set(sent(model, "x-tenant")), new Set([HEADER]));
    const calls = model.exchanges.filter(({ request }) => !request.forPo);
    assert.equal(calls[0].request.model, "claude-fable-5-1");
    assertDollars(score.usd, served(calls));
    assert.match(calls[1].request.last, /"ANTHROPIC_AUTH_TOKEN":"standin0/);
    assert.ok(!calls[1].request.body.includes("planted-"));
    assertNotStored(cwd, [TOKEN, HEADER]);
  });

  it("runs apiKeyHelper in the user's home, again when its key is due, and stores no key", async () => {
    const readKey = shell(
      `node -p "fs.readFileSync(process.env.CLAUDE_CONFIG_DIR + '/api-key', 'utf8')"`,
    );
    await using model = await scriptedModel({
      worker: [say("Is that right?"), readKey, SOLVE],
      po: [po("question", "Yes.")],
    });
    const env = userWith({
      apiKeyHelper: "~/bin/key",
      env: { CLAUDE_CODE_API_KEY_HELPER_TTL_MS: 1 },
    }, {
      "bin/key": "#!/bin/sh\necho dummy-helper-key-$$\n",
    });
    const cwd = tinyBench();
    assert.equal(
      (await expectExit(0, ["run", "bare", "--json"], { cwd, model, env })).json().passed,
      true,
    );

    const keys = sent(model, "x-api-key");
    for (const key of keys) assert.match(key, /^dummy-helper-key-\d+$/);
    // The second call is the PO's, and the third the worker's again.
    assert.notEqual(keys[0], keys[2]);
    assert.match(model.exchanges[3].request.last, /^standin0/);
    assertNotStored(cwd, ["dummy-helper-key-"]);
  });

  it("names a helper that fails, spends nothing, and shows none of its output", async () => {
    await using model = await scriptedModel({ worker: [SOLVE] });
    const env = userWith({ apiKeyHelper: `echo ${TOKEN}; exit 7` });
    const { output } = await expectExit(3, ["run", "bare"], { cwd: tinyBench(), model, env });
    assert.ok(
      output.includes(`apiKeyHelper in ${join(env.HOME, ".claude/settings.json")} exited with 7`),
      output,
    );
    assert.deepEqual([output.includes(TOKEN), model.exchanges], [false, []]);
  });

  it("refuses a budget for an alias that points to a model with no price", async () => {
    const env = userWith({ env: { ANTHROPIC_DEFAULT_OPUS_MODEL: "house-model" } });
    const args = ["run", "bare", "--model", "opus", "--run-budget", "5"];
    assert.match(
      (await expectExit(2, args, { cwd: tinyBench(), env })).stderr,
      /"house-model", which has no price/,
    );
  });
});

describe("a provider that a run cannot be given", () => {
  const settings = (value) => ({ ".claude/settings.json": value });
  const CASES = [
    [/CLAUDE_CODE_USE_NEW_CLOUD chooses/, settings({ env: { CLAUDE_CODE_USE_NEW_CLOUD: 1 } })],
    [/ANTHROPIC_PROFILE chooses/, settings({ env: { ANTHROPIC_PROFILE: "work" } })],
    [/awsCredentialExport in/, settings({ awsCredentialExport: "true" })],
    [/settings\.json is not JSON/, settings('{"env": {')],
    [/ANTHROPIC_BASE_URL differs/, settings({ env: { ANTHROPIC_BASE_URL: "http://127.0.0.1:1" } })],
    [/gateway login chooses/, { ".claude/.credentials.json": { enterpriseGateway: {} } }],
  ];

  it("is refused by name, and nothing goes to the personal account", async () => {
    await using model = await scriptedModel({ worker: [SOLVE] });
    for (const [refusal, files] of CASES) {
      const env = userWith({}, files);
      assert.match(
        (await expectExit(3, ["run", "bare"], { cwd: tinyBench(), model, env })).stderr,
        refusal,
      );
    }
    assert.deepEqual(model.exchanges, []);
  });

  it("is refused too if only the repo chooses it", async () => {
    const cwd = tinyBench({
      "tasks/app/.claude/settings.json": { env: { CLAUDE_CODE_USE_BEDROCK: "1" } },
    });
    const { stderr } = await expectExit(3, ["run", "bare"], { cwd });
    assert.match(stderr, /CLAUDE_CODE_USE_BEDROCK in the repo's \.claude\/settings\.json/);
  });
});
