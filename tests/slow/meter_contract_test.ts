// Each real CLI addresses its real provider, which a local server plays behind the user's proxy.
import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { ripgrep } from "../../lib/agents/opencode/catalogue.ts";
import { agentNamed } from "../../lib/agents/registry.ts";
import { installProxy } from "../../lib/sandbox/proxy/install.ts";
import { readTextIfAny } from "../../lib/system/files.ts";
import { expectExit, once, pinned, scratch } from "../support/flowbench.ts";
import { needing } from "../support/needs.ts";
import { asProvider, opencodeOnOpenAi } from "../support/provider.ts";
import { assertDollars, po, say, scriptedModel, served, shell } from "../support/scripted_model.ts";
import { assertNotStored } from "../support/secrets.ts";
import { SOLVE, tinyBench, writeFiles } from "../support/tiny_bench.ts";

const REAL = "made0up0real0credential07c41d2";
const TOMORROW = Date.now() + 86_400_000;
const claims = {
  "exp": Math.round(TOMORROW / 1000),
  "https://api.openai.com/auth": { chatgpt_account_id: "account", chatgpt_plan_type: "pro" },
};
const JWT = `eyJhbGciOiJub25lIn0.${
  Buffer.from(JSON.stringify(claims)).toString("base64url")
}.${REAL}`;

const LOGINS = [{
  agent: "claude",
  with: "a key",
  env: { ANTHROPIC_API_KEY: `sk-ant-api03-${REAL}` },
  sent: ["api.anthropic.com/v1/messages", "x-api-key", `sk-ant-api03-${REAL}`],
}, {
  agent: "claude",
  with: "a subscription",
  files: {
    ".claude/.credentials.json": {
      claudeAiOauth: {
        accessToken: `sk-ant-oat01-${REAL}`,
        refreshToken: `refresh-${REAL}`,
        expiresAt: TOMORROW,
        scopes: ["user:inference"],
      },
    },
  },
  sent: ["api.anthropic.com/v1/messages", "authorization", `Bearer sk-ant-oat01-${REAL}`],
}, {
  agent: "codex",
  with: "a key, over a WebSocket",
  env: { OPENAI_API_KEY: `sk-${REAL}` },
  sent: ["api.openai.com/v1/responses", "authorization", `Bearer sk-${REAL}`],
}, {
  agent: "codex",
  with: "a subscription",
  webSockets: false,
  files: {
    ".codex/auth.json": {
      auth_mode: "chatgpt",
      tokens: { id_token: JWT, access_token: JWT, refresh_token: REAL, account_id: "account" },
      last_refresh: new Date().toISOString(),
    },
  },
  sent: ["chatgpt.com/backend-api/codex/responses", "authorization", `Bearer ${JWT}`],
}, {
  agent: "opencode",
  with: "a key",
  env: { ANTHROPIC_API_KEY: `sk-ant-api03-${REAL}` },
  sent: ["api.anthropic.com/v1/messages", "x-api-key", `sk-ant-api03-${REAL}`],
}, {
  agent: "opencode",
  with: "a subscription",
  args: ["--model", "openai/gpt-5.5"],
  dialect: opencodeOnOpenAi,
  files: {
    ".local/share/opencode/auth.json": {
      openai: {
        type: "oauth",
        access: JWT,
        refresh: REAL,
        expires: TOMORROW,
        accountId: "account",
      },
    },
  },
  sent: ["chatgpt.com/backend-api/codex/responses", "authorization", `Bearer ${JWT}`],
}, {
  agent: "copilot",
  with: "a plan",
  env: { GH_TOKEN: `github_pat_${REAL}` },
  sent: [
    "api.business.githubcopilot.com/v1/messages",
    "authorization",
    `Bearer github_pat_${REAL}`,
  ],
  needsMeter: true,
}, {
  agent: "gemini",
  with: "a key in its .env",
  files: { ".gemini/.env": `\uFEFF# My key\r\nexport GEMINI_API_KEY="${REAL}"\r\n` },
  sent: [
    "generativelanguage.googleapis.com/v1beta/models/gemini-3.1-pro-preview:streamGenerateContent",
    "x-goog-api-key",
    REAL,
  ],
  needsMeter: true,
}];

/** It prints in base 64, which no redaction would catch, each key-like word that it can reach. */
const SEARCH = shell(
  `{ env; cat /proc/*/environ /proc/*/cmdline; find "$HOME" "$TMPDIR" -type f -size -200k -exec cat {} +; } ` +
    "2>/dev/null | grep -aoE '(standin0|made0up0)[a-z0-9]+' | sort -u | base64 > src/found.txt",
);

async function runWith(login, worker, flags = []) {
  const agent = agentNamed(login.agent);
  // Nothing can be installed behind the test's proxy.
  const [executable] = await Promise.all([pinned(agent.distribution), installProxy(), ripgrep()]);
  await using model = await scriptedModel({
    dialect: login.dialect ?? agent.dialect,
    worker,
    po: [po("question", "Greet a stranger.")],
  });
  using provider = await asProvider(model, login);
  const cwd = tinyBench();
  const env = {
    ...provider.env,
    ...login.env,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "",
    [`FLOWBENCH_${login.agent.toUpperCase()}`]: executable,
    HOME: writeFiles(scratch(), login.files ?? {}),
  };
  const args = ["run", "bare", "--agent", login.agent, "--json", ...login.args ?? [], ...flags];
  const score = (await expectExit(0, args, { cwd, env })).json();
  return { score, cwd, exchanges: model.exchanges, received: provider.received };
}

/** Less what differs between any two runs: ids, times, sizes, temp folders and Codex's notes. */
function steady({ method, url, headers, body }) {
  const isVolatile = /^(sec-websocket-key|content-length|x-codex-turn-metadata|client_metadata)$/;
  const request = { method, url, headers, body: JSON.parse(body) };
  return JSON.stringify(request, (key, value) => isVolatile.test(key) ? "" : value, 1)
    .replace(/\b(ses|msg|toolu|call|item|resp|at)_\w+/g, "$1")
    .replace(/ws-[\w-]+|[0-9a-f]{8}-[0-9a-f-]{27}|\b[0-9a-f]{3,}\b|\d+/g, "#");
}

for (const login of LOGINS) {
  describe(`${login.agent} with ${login.with}`, needing("sandbox", "openssl"), () => {
    const worker = [say("Which name?"), SOLVE, SEARCH];
    const meteredRun = once(() => runWith(login, worker));

    it("is billed as the server served it, and its worker finds only a stand-in", async () => {
      const { score, cwd, exchanges, received } = await meteredRun();

      assert.deepEqual([score.passed, score.meter, score.usd_is_lower_bound], [
        true,
        "agrees",
        false,
      ]);
      assert.deepEqual(score.flags, []);
      assertDollars(score.usd, served(exchanges.filter(({ request }) => !request.forPo)));
      assertDollars(score.usd_po, served(exchanges.filter(({ request }) => request.forPo)));
      const [url, header, value] = login.sent;
      const calls = received.filter((request) => request.url === url && request.body);
      assert.deepEqual(calls.map(({ headers }) => headers[header]), exchanges.map(() => value));

      const [run] = [...Deno.readDirSync(join(cwd, "work"))];
      const found = atob(readTextIfAny(join(cwd, "work", run.name, "src/found.txt")));
      assert.match(found, /^(standin0\w+\n)+$/);
      assertNotStored(cwd, [REAL]);
    });

    if (login.needsMeter) return;
    it("sends the same requests with and without the meter", async () => {
      const [metered, direct] = [await meteredRun(), await runWith(login, worker, ["--no-meter"])];
      assert.deepEqual([metered.score.meter, direct.score.meter], ["agrees", "unmetered"]);
      const requests = ({ received }) =>
        received.filter(({ url, body }) => url === login.sent[0] && body).map(steady);
      assert.ok(requests(metered).length >= 4);
      assert.deepEqual(requests(metered), requests(direct));
    });
  });
}
