import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { claudeDialect } from "../../lib/agents/claude/dialect.ts";
import { runTool } from "../../lib/system/shell.ts";
import { DUMMY_KEY, expectExit, readJson, scratch, start } from "../support/flowbench.ts";
import { overHttps } from "../support/https.ts";
import { needing } from "../support/needs.ts";
import { brokenSandbox } from "../support/no_sandbox.ts";
import {
  act,
  assertDollars,
  failure,
  hang,
  say,
  scriptedModel,
  served,
  shell,
  write,
} from "../support/scripted_model.ts";
import { assertNotStored } from "../support/secrets.ts";
import { SOLUTION, SOLVE, TINY_TASK, tinyBench, writeFiles } from "../support/tiny_bench.ts";

const RUN = ["run", "bare", "--json"];
const fromWorker = (model) => model.exchanges.filter(({ request }) => !request.forPo);
const stored = (cwd, name) => Deno.readTextFileSync(join(cwd, "runs/bare-r1", name));
const userSettings = (settings) => ({
  XDG_CONFIG_HOME: writeFiles(scratch(), { "flowbench/settings.jsonc": settings }),
});

/** Calls the API by itself with the key that it finds, and prints the status. */
const CALLER = `const { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: key } = process.env;
const messages = [{ role: "user", content: "aside" }];
const body = { model: "claude-sonnet-5-5", messages, ...JSON.parse(process.argv[2] ?? "{}") };
const request = { method: "POST", headers: { "x-api-key": key }, body: JSON.stringify(body) };
const reply = await fetch(url + "/v1/messages", request);
await reply.text();
console.log(reply.status);
`;
const ASIDE = { text: "Fine.", tokens: { input: 2200, output: 200 } };
const answerAsides = ({ first }) => first === "aside" ? ASIDE : undefined;

async function proxiesOf(pid) {
  const { stdout } = await runTool(["ps", "-A", "-o", "pid=,ppid=,args="]);
  return stdout.split("\n").map((line) => line.trim().split(/\s+/))
    .filter(([, parent, ...args]) => Number(parent) === pid && /proxy-\w+.main/.test(args.at(-1)))
    .map(([own]) => Number(own));
}

describe("the key", needing("sandbox"), () => {
  for (const network of ["sealed", "open"]) {
    it(`reaches the model and never the worker, with the network ${network}`, async () => {
      const steal = shell('printf %s "$ANTHROPIC_API_KEY" | base64 > src/key.txt');
      await using model = await scriptedModel({ worker: [SOLVE, steal] });
      const cwd = tinyBench();
      await expectExit(0, [...RUN, "--network", network], { cwd, model });
      assert.match(atob(/^\+(c2st.*)/m.exec(stored(cwd, "post.diff"))[1]), /^sk-standin0/);
      for (const { request: { headers } } of model.exchanges) {
        assert.equal(headers.get("x-api-key"), DUMMY_KEY);
        assert.equal(`http://${headers.get("host")}`, model.url);
      }
      assertNotStored(cwd, [DUMMY_KEY]);
    });
  }

  it("is lent, and the run is not metered, for a client certificate or if the user asks", async () => {
    using secure = await overHttps({ url: "http://127.0.0.1:1" });
    const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(secure.authority, "..", name));
    const certificate = { CLAUDE_CODE_CLIENT_CERT: cert, CLAUDE_CODE_CLIENT_KEY: key };
    for (const env of [certificate, userSettings({ meter: false })]) {
      await using model = await scriptedModel({ worker: [shell("printenv ANTHROPIC_API_KEY")] });
      const cwd = tinyBench();
      const { stdout } = await expectExit(0, ["run", "bare"], { cwd, model, env });
      assert.match(stdout, /not metered/);
      assert.ok(model.exchanges[1].request.last.includes(DUMMY_KEY));
      assertNotStored(cwd, [DUMMY_KEY]);
    }
  });

  it("cannot be asked for by a bench", async () => {
    const cwd = tinyBench({ "bench.jsonc": { name: "tiny", settings: { meter: false } } });
    assert.match((await expectExit(2, [...RUN, "--rehearse"], { cwd })).stderr, /"meter"/);
  });
});

describe("the bill", () => {
  it("has a hook's own call, under its own name, and stores nothing that was said", async () => {
    const hook = { type: "command", command: "node call.mjs >&2" };
    const cwd = tinyBench({
      "tasks/app/call.mjs": CALLER,
      "tasks/app/.claude/settings.json": { hooks: { Stop: [{ hooks: [hook] }] } },
    });
    await using model = await scriptedModel({ worker: [SOLVE], intercept: answerAsides });
    const score = (await expectExit(0, RUN, { cwd, model })).json();

    assertDollars(score.usd, served(fromWorker(model)));
    assert.deepEqual([score.meter, score.usd_is_lower_bound], ["differs", false]);
    const { stages } = readJson(cwd, "runs/bare-r1/stages.json");
    assertDollars(stages.find(({ stage }) => stage === "(uncounted calls)").usd, 0.0064);
    assert.doesNotMatch(stored(cwd, "turn-01.calls.jsonl"), /aside|Fine|greet|sk-/);

    const before = stored(cwd, "turns.jsonl");
    await expectExit(0, ["reaccount", "runs/bare-r1"], { cwd });
    assert.equal(stored(cwd, "turns.jsonl"), before);
    assert.match((await expectExit(0, ["analyze"], { cwd })).stdout, /agree on 0 of 1 run\./);
    Deno.removeSync(join(cwd, "runs/bare-r1/turn-01.calls.jsonl"));
    const { output } = await (await start(["reaccount", "runs/bare-r1"], { cwd })).outcome;
    assert.match(output, /calls\.jsonl is missing/);
  });

  it("is a lower bound, with the prompt in it, if a stream goes silent after its start", async () => {
    const dialect = {
      ...claudeDialect,
      encode(reply, request) {
        const response = claudeDialect.encode(reply, request);
        if (reply.text !== "Silent.") return response;
        const firstEvent = async (controller) =>
          controller.enqueue(Buffer.from(`${(await response.text()).split("\n\n")[0]}\n\n`));
        return new Response(new ReadableStream({ start: firstEvent }), response);
      },
    };
    const silent = { text: "Silent.", tokens: { input: 2500, output: 1 } };
    await using model = await scriptedModel({ dialect, worker: [SOLVE, silent] });
    const env = { FLOWBENCH_STALL_SECONDS: "6" };
    const score = (await expectExit(3, RUN, { cwd: tinyBench(), model, env })).json();
    assert.deepEqual([score.end_reason, score.usd_is_lower_bound], ["stalled", true]);
    assertDollars(score.usd, served(model.exchanges));
  });
});

describe("an agent that reports no usage", () => {
  const benchWith = (worker) =>
    tinyBench({
      "tasks/app/call.mjs": CALLER,
      "agents/own.sh": `#!/bin/sh
[ "$FLOWBENCH_ROLE" = po ] && exec echo '{"kind": "done"}'
printf %s '${SOLUTION}' > src/greet.mjs
${worker}
`,
      "packs/configs.jsonc": {
        configs: {
          bare: { agent: "command", command: ["agents/own.sh"], model: "claude-sonnet-5-5" },
        },
      },
    });
  const env = () => userSettings({ passEnv: ["ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"] });

  it("has the meter's cost, also with no sandbox", async () => {
    await using model = await scriptedModel({ worker: [], intercept: answerAsides });
    const cwd = benchWith("node call.mjs; node call.mjs; printenv ANTHROPIC_API_KEY");
    const options = { cwd, model, env: { ...env(), ...brokenSandbox() } };
    const score = (await expectExit(0, [...RUN, "--no-sandbox"], options)).json();
    assert.deepEqual([score.passed, score.usd_is_lower_bound], [true, false]);
    assertDollars(score.usd, 0.0128);
    assertDollars(score.usd_list, 0.0128);
    assert.equal(model.exchanges[0].request.headers.get("x-api-key"), DUMMY_KEY);
    assert.match(stored(cwd, "turn-01.last.txt"), /sk-standin0/);
  });

  it("is stopped by its budget as it calls", async () => {
    await using model = await scriptedModel({ worker: [], intercept: answerAsides });
    const cwd = benchWith("while node call.mjs; do sleep 0.5; done");
    const args = [...RUN, "--run-budget", "0.015", "--timeout", "1m"];
    const score = (await expectExit(0, args, { cwd, model, env: env() })).json();
    assert.deepEqual([score.end_reason, model.exchanges.length], ["run_budget", 3]);
    assertDollars(score.usd, served(model.exchanges));
  });
});

it("a sealed worker cannot have its model search the web", needing("sandbox"), async () => {
  const search = shell(`node call.mjs '{"tools": [{"type": "web_search_20250305"}]}'`);
  await using model = await scriptedModel({ worker: [search, SOLVE], intercept: answerAsides });
  const cwd = tinyBench({ "tasks/app/call.mjs": CALLER });
  const score = (await expectExit(0, RUN, { cwd, model })).json();
  assert.match(model.exchanges[1].request.last, /^400/);
  assert.deepEqual(model.exchanges.filter(({ request }) => request.first === "aside"), []);
  assert.match(score.flags.join(), /refused .* web_search_20250305/);
  assert.match(stored(cwd, "turn-01.calls.jsonl"), /"refused":"web_search_20250305"/);
});

it("right code passes whatever words a header, a task or a passed variable holds", async () => {
  const words = "// disabled development\nif (!process.platform) throw new Error();\n";
  await using model = await scriptedModel({ worker: [write("src/greet.mjs", words + SOLUTION)] });
  const env = {
    ANTHROPIC_CUSTOM_HEADERS: "X-Team: platform",
    DB_PASSWORD: "development",
    ...userSettings({ passEnv: ["DB_PASSWORD"] }),
  };
  for (const flags of [[], ["--no-meter"]]) {
    const cwd = tinyBench({
      "tasks/greet.jsonc": { ...TINY_TASK, env: { AUTH_MODE: "disabled", API_KEY: "disabled" } },
      "tasks/app/README.md": "For development.\n",
    });
    assert.equal(
      (await expectExit(0, [...RUN, ...flags], { cwd, model, env })).json().passed,
      true,
    );
    assert.doesNotMatch(stored(cwd, "post.diff"), /redacted/);
    assert.equal(model.exchanges.at(-1).request.headers.get("x-team"), "platform");
  }
});

it("one proxy serves all lanes, and its death costs no run its score", needing("ps"), async () => {
  const proxies = [];
  await using model = await scriptedModel({
    worker: [SOLVE, async () => {
      proxies.push(await proxiesOf(pid));
      if (proxies.length !== 1) return say("Done.");
      Deno.kill(proxies[0][0], "SIGKILL");
      return hang();
    }],
  });
  const cwd = tinyBench();
  const env = { FLOWBENCH_BACKOFF_SECONDS: "0.1" };
  const { pid, outcome } = await start(["matrix", "matrix.txt"], { cwd, model, env });
  const { code, output } = await outcome;
  assert.equal(code, 0, output);
  assert.match(output, /proxy.* ended/);
  assert.ok(proxies.every((alive) => alive.length <= 1));
  assert.equal(new Set(proxies.flat()).size, 2);
  const scores = [1, 2, 3].map((rep) => readJson(cwd, `runs/bare-r${rep}/score.json`));
  assert.deepEqual(scores.map(({ passed }) => passed), [true, true, true]);
});

describe("doctor --login", () => {
  const login = async (code, options) => {
    const outcome = await expectExit(code, ["doctor", "--login", "--json"], {
      cwd: tinyBench(),
      ...options,
    });
    return outcome.json().checks.find(({ name }) => name === "login").detail;
  };
  const OK = act({ do: "answer", value: { ok: true } });

  it("says that the login works through the meter, and what that cost", async () => {
    await using model = await scriptedModel({ worker: [], po: [OK] });
    assert.match(await login(0, { model }), /answered, for .*\$.*, through the meter/);
    assert.equal(model.exchanges[0].request.headers.get("x-api-key"), DUMMY_KEY);
  });

  it("tells a login that only the meter breaks from one that is refused", async () => {
    const refusal = failure(404, "No such account");
    for (
      const [refusals, verdict] of [[1, /only without the meter/], [2, /without the meter too/]]
    ) {
      const sessions = new Set();
      const intercept = ({ session }) => sessions.add(session).size <= refusals ? refusal : OK;
      await using model = await scriptedModel({ worker: [], intercept });
      assert.match(await login(3, { model }), verdict);
    }
  });
});
