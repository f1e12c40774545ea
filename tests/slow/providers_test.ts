// Where each real CLI sends a run's code. Every host that is not on loopback ends at a proxy of the
// test's, which stands for the user's own and passes nothing on.
import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { CODEX } from "../../lib/agents/codex/codex.ts";
import { OPENCODE } from "../../lib/agents/opencode/opencode.ts";
import { agentNamed } from "../../lib/agents/registry.ts";
import { expectExit, pinned, scratch, start, until } from "../support/flowbench.ts";
import { textServer } from "../support/loopback.ts";
import { needing } from "../support/needs.ts";
import { say, scriptedModel, shell } from "../support/scripted_model.ts";
import { assertNotStored } from "../support/secrets.ts";
import { SOLVE, tinyBench, writeFiles } from "../support/tiny_bench.ts";

const PERSONAL = "dummy-personal-key-77aa";
const AWS_KEYS = { AWS_ACCESS_KEY_ID: "AKIADUMMY", AWS_SECRET_ACCESS_KEY: "dummy-secret-0000" };
const home = (files) => ({ HOME: writeFiles(scratch("home"), files) });
const sent = (model) => model.exchanges.map(({ request }) => request.headers.get("authorization"));

/** A worker's step that prints its variables, and every login that it can find. */
function prying({ HOME }) {
  const folders = [".aws", ".azure", ".config/gcloud"].flatMap((
    it,
  ) => [`~/${it}/`, `${HOME}/${it}/`]);
  return shell(`env; find ${folders.join(" ")} -type f -exec cat {} + 2>&1`);
}

/** The hosts that a worker got through to, once it has reached `wanted`. */
async function hostsUpTo(wanted, args, env) {
  using company = await textServer("");
  const proxy = `http://${company.address}`;
  const proxies = { HTTPS_PROXY: proxy, https_proxy: proxy, HTTP_PROXY: proxy, http_proxy: proxy };
  const hosts =
    () => [...new Set(company.heads.flatMap((it) => /^CONNECT ([^:]+)/.exec(it)?.[1] ?? []))];
  const { pid, outcome } = await start(["run", "bare", ...args], {
    cwd: tinyBench(),
    env: { ...env, ...proxies },
  });
  let ended;
  outcome.then(({ output }) => {
    ended = output;
  });
  await until(() => ended || hosts().includes(wanted)).finally(() =>
    ended || Deno.kill(pid, "SIGKILL")
  );
  await outcome;
  assert.ok(hosts().includes(wanted), `${wanted} is not among ${hosts()}\n${ended}`);
  return hosts();
}

describe("Claude Code", needing("bwrap"), () => {
  it("on Mantle is lent one profile's keys, and neither the others nor the personal account", async () => {
    const user = home({
      ".aws/config": "[profile work.eu]\nregion = eu-west-1\n",
      ".aws/credentials": ["work.eu", "production"].map((name) =>
        `[${name}]\naws_access_key_id = AKIA-${name}\naws_secret_access_key = dummy-secret-of-${name}\n`
      ).join(""),
    });
    await using personal = await scriptedModel({ worker: [SOLVE] });
    await using mantle = await scriptedModel({
      worker: [prying(user), SOLVE],
      // The CLI first tries whether the model is there.
      intercept: ({ last }) => last === "." ? say("Yes.") : undefined,
    });
    const cwd = tinyBench();
    const env = {
      ...user,
      ANTHROPIC_API_KEY: PERSONAL,
      CLAUDE_CODE_USE_MANTLE: "1",
      ANTHROPIC_BEDROCK_MANTLE_BASE_URL: mantle.url,
      AWS_PROFILE: "work.eu",
    };
    const score = (await expectExit(0, ["run", "bare", "--json"], { cwd, model: personal, env }))
      .json();

    assert.deepEqual([score.passed, personal.exchanges], [true, []]);
    for (const header of sent(mantle)) {
      assert.match(header, /Credential=AKIA-work.eu\/\d+\/eu-west-1/);
    }
    const seen = mantle.exchanges.map(({ request }) => request.body).join();
    const found = ["of-work.eu", "production", PERSONAL].filter((text) => seen.includes(text));
    assert.deepEqual(found, ["of-work.eu"]);
    assertNotStored(cwd, ["dummy-secret-of-"]);
  });

  it("on Foundry is lent one token of the user's `az login`", async () => {
    const token = {
      accessToken: "dummy-entra-token-31c4",
      expires_on: Math.round(Date.now() / 1000) + 3600,
    };
    const user = home({ ".azure/token": token, ".azure/cache": "dummy-refresh-token" });
    // The real az would need an account. This one, too, works only in the user's home.
    const bin = writeFiles(scratch(), { az: `#!/bin/sh\ncat ${user.HOME}/.azure/token\n` });
    await using foundry = await scriptedModel({ worker: [prying(user), SOLVE] });
    const cwd = tinyBench();
    const env = {
      ...user,
      PATH: `${bin}:${Deno.env.get("PATH")}`,
      CLAUDE_CODE_USE_FOUNDRY: "1",
      ANTHROPIC_FOUNDRY_BASE_URL: foundry.url,
    };
    assert.equal(
      (await expectExit(0, ["run", "bare", "--json"], { cwd, env })).json().passed,
      true,
    );
    assert.deepEqual([...new Set(sent(foundry))], [`Bearer ${token.accessToken}`]);
    assert.ok(!foundry.exchanges.some(({ request }) => request.body.includes("dummy-refresh")));
    assertNotStored(cwd, [token.accessToken]);
  });

  const aws = { ...AWS_KEYS, AWS_REGION: "us-west-2" };
  const HOSTS = {
    "bedrock-mantle.us-west-2.api.aws": { CLAUDE_CODE_USE_MANTLE: "1", ...aws },
    "bedrock-fips.us-west-2.amazonaws.com": {
      CLAUDE_CODE_USE_BEDROCK: "1",
      AWS_USE_FIPS_ENDPOINT: "true",
      ...aws,
    },
    "aws-external-anthropic.us-west-2.api.aws": {
      CLAUDE_CODE_USE_ANTHROPIC_AWS: "1",
      ANTHROPIC_AWS_WORKSPACE_ID: "w",
      ...aws,
    },
    "claude.googleapis.com": {
      CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD: "1",
      CLAUDE_CODE_SKIP_ANTHROPIC_GOOGLE_CLOUD_AUTH: "1",
      ANTHROPIC_GOOGLE_CLOUD_PROJECT: "p",
      ANTHROPIC_GOOGLE_CLOUD_WORKSPACE_ID: "w",
    },
    "login.microsoftonline.com": {
      CLAUDE_CODE_USE_FOUNDRY: "1",
      ANTHROPIC_FOUNDRY_RESOURCE: "ours",
      AZURE_TENANT_ID: "t",
      AZURE_CLIENT_ID: "c",
      AZURE_CLIENT_SECRET: "dummy-client-secret",
    },
  };
  for (const [host, env] of Object.entries(HOSTS)) {
    it(`with ${Object.keys(env)[0]} reaches ${host}, and not Anthropic`, async () => {
      const hosts = await hostsUpTo(host, [], { ...env, ANTHROPIC_API_KEY: PERSONAL });
      assert.ok(!hosts.includes("api.anthropic.com"));
    });
  }
});

describe("Codex", needing("bwrap"), () => {
  const { dialect } = agentNamed("codex");
  const args = ["--agent", "codex"];

  it("sends the prompt and the key to its openai_base_url, and nowhere else", async () => {
    await using openai = await scriptedModel({ dialect, worker: [SOLVE] });
    await using gateway = await scriptedModel({ dialect, worker: [SOLVE] });
    const env = home({ ".codex/config.toml": `openai_base_url = "${gateway.url}/v1"\n` });
    const ran = await expectExit(0, ["run", "bare", "--json", ...args], {
      cwd: tinyBench(),
      model: openai,
      env,
    });
    assert.deepEqual([ran.json().passed, openai.exchanges], [true, []]);
  });

  it("reaches Bedrock with the profile that its config names", async () => {
    const env = home({
      ".codex/config.toml": 'model_provider = "amazon-bedrock"\n' +
        '[model_providers.amazon-bedrock.aws]\nprofile = "work"\nregion = "us-west-2"\n',
      ".aws/credentials":
        "[work]\naws_access_key_id = AKIADUMMY\naws_secret_access_key = dummy-0000\n",
    });
    await hostsUpTo(
      "bedrock-mantle.us-west-2.api.aws",
      [...args, "--codex", await pinned(CODEX)],
      env,
    );
  });

  it("is refused a provider whose login a run cannot be given", async () => {
    const gate =
      'model_provider = "gate"\n[model_providers.gate]\nbase_url = "http://127.0.0.1:1"\n';
    const configs = {
      'model_provider = "new"': /model_provider = "new" in/,
      'profile = "work"': /^flowbench: profile in/,
      'cli_auth_credentials_store = "keyring"': /cli_auth_credentials_store in/,
      [`${gate}auth = { command = "token" }`]: /model_providers.gate.auth in/,
    };
    for (const [config, refusal] of Object.entries(configs)) {
      const env = { ...home({ ".codex/config.toml": config }), OPENAI_API_KEY: PERSONAL };
      assert.match(
        (await expectExit(3, ["run", "bare", ...args], { cwd: tinyBench(), env })).stderr,
        refusal,
      );
    }
  });
});

describe("OpenCode", needing("bwrap"), () => {
  const on = async (
    model,
  ) => ["--agent", "opencode", "--model", model, "--opencode", await pinned(OPENCODE)];

  it("gets a key by the name in its catalogue, and reaches the host of the provider's library", async () => {
    const args = await on("togetherai/deepseek-ai/DeepSeek-V4-Pro-0813");
    await hostsUpTo("api.together.xyz", args, { TOGETHER_API_KEY: "dummy-together-key" });
  });

  it("takes its provider from all the layers of the user's config", async () => {
    await using gateway = await scriptedModel({
      dialect: agentNamed("opencode").dialect,
      worker: [SOLVE],
    });
    const options = (options) => ({ provider: { anthropic: { options } } });
    const user = home({
      ".config/opencode/opencode.json": options({ baseURL: `${gateway.url}/v1` }),
      "more.json": options({ apiKey: "dummy-gateway-key" }),
    });
    const env = { ...user, OPENCODE_CONFIG: join(user.HOME, "more.json") };
    await expectExit(0, ["run", "bare", "--agent", "opencode"], { cwd: tinyBench(), env });
    assert.equal(gateway.exchanges[0].request.headers.get("x-api-key"), "dummy-gateway-key");
  });
});
