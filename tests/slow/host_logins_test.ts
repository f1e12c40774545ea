import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { agentNamed } from "../../lib/agents/registry.ts";
import { expectExit, scratch } from "../support/flowbench.ts";
import { managing } from "../support/managed.ts";
import { needing } from "../support/needs.ts";
import { assertDollars, scriptedModel, served, shell } from "../support/scripted_model.ts";
import { assertNotStored } from "../support/secrets.ts";
import { SOLVE, tinyBench, writeFiles } from "../support/tiny_bench.ts";

const [ACCESS, REFRESH, OTHER] = [
  "dummy-access-4c1d",
  "dummy-refresh-9e7a",
  "dummy-other-key-2b6f",
];
const NO_KEYS = { ANTHROPIC_API_KEY: "", OPENAI_API_KEY: "" };

/** The worker prints its own login file, which the scripted model then sees. */
function printing(path: string) {
  return shell(`node -p "fs.readFileSync(process.env.HOME + '/${path}', 'utf8')"`);
}

describe("Codex", () => {
  const { dialect } = agentNamed("codex");

  it("borrows a ChatGPT login without its refresh token, and leaves the user's file alone", async () => {
    const claims = Buffer.from('{"email":"user@example.com"}').toString("base64url");
    const tokens = {
      id_token: `e30.${claims}.c2ln`,
      access_token: ACCESS,
      refresh_token: REFRESH,
      account_id: "a",
    };
    const login = JSON.stringify({
      auth_mode: "chatgpt",
      tokens,
      last_refresh: new Date().toISOString(),
    });
    const home = writeFiles(scratch(), { ".codex/auth.json": login });
    await using model = await scriptedModel({
      dialect,
      worker: [printing(".codex/auth.json"), SOLVE],
    });
    const cwd = tinyBench();
    await expectExit(0, ["run", "bare", "--agent", "codex"], {
      cwd,
      model,
      env: { ...NO_KEYS, HOME: home },
    });

    assert.equal(model.exchanges[0].request.headers.get("authorization"), `Bearer ${ACCESS}`);
    assert.match(
      model.exchanges[1].request.last,
      /access_token\W+standin0\w+\W+refresh_token\W+account_id/,
    );
    assert.equal(Deno.readTextFileSync(join(home, ".codex/auth.json")), login);
    assertNotStored(cwd, [ACCESS, REFRESH]);
  });

  it("takes only the provider from the user's config, and gives null for a model with no price", async () => {
    await using model = await scriptedModel({
      dialect,
      worker: [SOLVE, shell(`node -p process.env.GATE`)],
    });
    const home = writeFiles(scratch(), {
      ".codex/config.toml":
        `developer_instructions = "planted-instruction"\nmodel_provider = "gate"\n` +
        `[model_providers.gate]\nname = "gate"\nbase_url = "${model.url}/v1"\nenv_key = "GATE"\n`,
    });
    const cwd = tinyBench();
    const args = [
      "run",
      "bare",
      "--agent",
      "codex",
      "--model",
      "gpt-6.2-sol",
      "--effort",
      "high",
      "--json",
    ];
    const score = (await expectExit(0, args, { cwd, env: { HOME: home, GATE: ACCESS } })).json();

    assert.deepEqual([score.passed, score.usd, score.usd_list], [true, null, null]);
    assert.ok(score.tokens.output > 0);
    const [{ request }] = model.exchanges;
    assert.equal(request.headers.get("authorization"), `Bearer ${ACCESS}`);
    assert.equal(JSON.parse(request.body).reasoning.effort, "high");
    assert.doesNotMatch(request.body, /planted-/);
    assertNotStored(cwd, [ACCESS]);
  });

  it("rehearses on a model that calls its tools directly", async () => {
    const args = ["run", "bare", "--agent", "codex", "--model", "gpt-5.5", "--rehearse", "--json"];
    assert.equal((await expectExit(0, args, { cwd: tinyBench() })).json().passed, true);
  });
});

describe("OpenCode", () => {
  const { dialect } = agentNamed("opencode");

  it("borrows one provider's login without its refresh token, and prices a model that it cannot", async () => {
    const path = ".local/share/opencode/auth.json";
    await using model = await scriptedModel({ dialect, worker: [printing(path), SOLVE] });
    const options = {
      baseURL: `${model.url}/v1`,
      apiKey: "{env:GATE}",
      headers: { "x-team": "{file:~/team}" },
    };
    const login = JSON.stringify({
      gate: { type: "oauth", access: ACCESS, refresh: REFRESH, expires: Date.now() + 3_600_000 },
      openai: { type: "api", key: OTHER },
    });
    const home = writeFiles(scratch(), {
      [path]: login,
      "team": "blue\n",
      ".config/opencode/opencode.jsonc": {
        provider: {
          gate: { npm: "@ai-sdk/anthropic", options, models: { "claude-sonnet-5-5": {} } },
        },
      },
    });
    const cwd = tinyBench();
    const args = [
      "run",
      "bare",
      "--agent",
      "opencode",
      "--model",
      "gate/claude-sonnet-5-5",
      "--json",
    ];
    const score = (await expectExit(0, args, { cwd, env: { HOME: home, GATE: ACCESS } })).json();

    assertDollars(score.usd + score.usd_po, served(model.exchanges));
    assert.equal(model.exchanges[0].request.headers.get("x-team"), "blue");
    const seen = model.exchanges[1].request.last;
    assert.match(seen, /standin0/);
    assert.deepEqual([ACCESS, REFRESH, OTHER].filter((secret) => seen.includes(secret)), []);
    assert.equal(Deno.readTextFileSync(join(home, path)), login);
    assertNotStored(cwd, [ACCESS, REFRESH]);
  });

  it("is refused a model that names no provider", async () => {
    const args = ["run", "bare", "--agent", "opencode", "--model", "gpt-5.5"];
    assert.match((await expectExit(2, args, { cwd: tinyBench() })).stderr, /PROVIDER\/gpt-5\.5/);
  });
});

describe("a gateway's key in managed settings", needing("bwrap"), () => {
  const AGENTS = {
    codex: {
      model: "gpt-5.5",
      files: (url) => ({
        "managed_config.toml": `model_provider = "gate"\n[model_providers.gate]\nname = "gate"\n` +
          `base_url = "${url}/v1"\nexperimental_bearer_token = "${ACCESS}"\n`,
      }),
    },
    opencode: {
      model: "anthropic/claude-sonnet-5-5",
      files: (url) => ({
        "opencode.json": {
          provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: ACCESS } } },
        },
      }),
    },
  };
  for (const [agent, { model: name, files }] of Object.entries(AGENTS)) {
    for (const network of ["sealed", "open"]) {
      it(`reaches the gateway and not a worker on ${agent}, with the network ${network}`, async () => {
        // In hex, so that no redaction hides a leak.
        const search = shell(`cat /etc/${agent}/* | node -p "fs.readFileSync(0, 'hex')"`);
        const { dialect } = agentNamed(agent);
        await using model = await scriptedModel({ dialect, worker: [search, SOLVE] });
        const args = [
          "run",
          "bare",
          "--agent",
          agent,
          "--model",
          name,
          "--network",
          network,
          "--json",
        ];
        const command = managing(files(model.url), agent);
        const score = (await expectExit(0, args, { cwd: tinyBench(), command })).json();
        assert.deepEqual([score.passed, score.meter], [true, "agrees"]);

        const [first, second] = model.exchanges.map(({ request }) => request);
        assert.match([...first.headers.values()].join(), RegExp(ACCESS));
        const seen = Buffer.from(/[0-9a-f]{100,}/.exec(second.last)[0], "hex").toString();
        assert.deepEqual([seen.includes("standin0"), seen.includes(ACCESS)], [true, false]);
      });
    }
  }
});
