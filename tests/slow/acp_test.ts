import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { COPILOT } from "../../lib/agents/copilot/copilot.ts";
import { agentNamed } from "../../lib/agents/registry.ts";
import { ownPath } from "../../lib/bench/embedded.ts";
import { fullEvidence } from "../../lib/metrics/work/evidence.ts";
import { installProxy } from "../../lib/sandbox/proxy/install.ts";
import { StoredRun } from "../../lib/store/stored_run.ts";
import { cachedFolder } from "../../lib/system/cache.ts";
import { installFromCondaForge } from "../../lib/system/conda.ts";
import { npmTool } from "../../lib/system/npm_tool.ts";
import { chatDialect } from "../support/chat_api.ts";
import { expectExit, pinned, readJson, scratch } from "../support/flowbench.ts";
import { serversBench } from "../support/mcp.ts";
import { mine, words } from "../support/mining.ts";
import { needing } from "../support/needs.ts";
import { asProvider } from "../support/provider.ts";
import { repoWith } from "../support/repos.ts";
import { assertMarks, sentBy } from "../support/requests.ts";
import {
  act,
  assertDollars,
  failure,
  po,
  say,
  scriptedModel,
  served,
  shell,
} from "../support/scripted_model.ts";
import { SOLVE, tinyBench, writeFiles } from "../support/tiny_bench.ts";

const read = (path) => act({ do: "read", path });
const mcp = (server) => act({ do: "mcp", server, tool: "find", input: {} });

for (const [host, effort] of [["copilot", '"effort":"low"'], ["gemini", '"thinkingLevel":"LOW"']]) {
  describe(host, needing("sandbox"), () => {
    it("has the config's instructions, pack, servers, effort and rules, and none of the repo's settings", async () => {
      const bench = await serversBench();
      writeFiles(bench.cwd, {
        "tasks/app/CLAUDE.md": "MARK-TOP\n\n@docs/style.md\n",
        "tasks/app/docs/style.md": "MARK-IMPORTED\n",
        "tasks/app/.env": "GEMINI_SYSTEM_MD=src/greet.mjs\n",
        "tasks/app/.gemini/settings.json": { tools: { core: [] } },
        "tasks/app/.github/copilot/settings.json": { disableAllHooks: true },
        "packs/kit/skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidies\n---\nMARK-SKILL\n",
        "packs/kit/skills/tidy/more.md": "MARK-BESIDE\n",
        "packs/new.md": "MARK-NEW\n",
        "packs/configs.jsonc": {
          configs: {
            kit: {
              packs: ["kit"],
              instructions: "packs/new.md",
              effort: "low",
              disallow: ["git tag"],
            },
          },
        },
      });
      const worker = [
        act({ do: "skill", name: "tidy" }),
        read(".agents/skills/tidy/more.md"),
        mcp("notes"),
        shell("true && git tag v1"),
        shell("exit 3"),
        SOLVE,
      ];
      const { sent } = await sentBy("kit", { ...bench, host, worker });

      assertMarks(sent, ["TOP", "IMPORTED", "NEW", "SKILL", "BESIDE", "PACK"]);
      const [first] = sent.split("\n");
      assert.equal(first.match(/MARK-TOP/g).length, 1);
      assert.ok(first.includes(effort));
      assert.doesNotMatch(first, /"name":"(\w*web_\w+|\w*docs\W?find)"/);
      const run = new StoredRun(join(bench.cwd, "runs", `kit@${host}-r1`));
      const [{ tools, denials, skills }] = run.readTurns();
      assert.equal(tools.mcp__notes__find, 1);
      assert.deepEqual(denials.map(({ target }) => target), ["true && git tag v1"]);
      assert.deepEqual(skills, [{ skill: "tidy", resolved: true, pack: "kit" }]);
      const [{ events }] = fullEvidence(run);
      const outcomes = new Map(
        events.filter(({ type }) => type === "tool_result").map(({ id, ok }) => [id, ok]),
      );
      assert.deepEqual([...outcomes.values()], [true, true, true, false, false, true]);
    });

    it("makes the run invalid if a server does not connect", async () => {
      const bench = await serversBench();
      await sentBy("broken", { ...bench, host, code: 1 });
      const { cause } = readJson(bench.cwd, "runs", `broken@${host}-r1`, "score.json");
      assert.match(cause, /MCP servers that did not connect: gone/);
    });
  });
}

describe("a token for Copilot", needing("sandbox", "openssl", "curl"), () => {
  it("opens the model to a worker, and not the user's repos", async () => {
    const [executable] = await Promise.all([pinned(COPILOT), installProxy()]);
    const urls = ["api.github.com/repos/team/app/commits", "api.githubcopilot.com/mcp"];
    const tries = urls.map((url) =>
      `curl -s -H "Authorization: Bearer $COPILOT_GITHUB_TOKEN" https://${url}`
    );
    await using model = await scriptedModel({
      dialect: agentNamed("copilot").dialect,
      worker: [shell(tries.join("; "))],
    });
    using provider = await asProvider(model);
    const env = {
      ...provider.env,
      GH_TOKEN: "github_pat_made0up0token07c41d2",
      FLOWBENCH_COPILOT: executable,
    };
    await expectExit(0, ["run", "bare", "--agent", "copilot"], { cwd: tinyBench(), env });

    assert.equal(model.exchanges[1].request.last.match(/The network is sealed/g).length, 2);
    assert.deepEqual(provider.received.filter(({ url }) => urls.includes(url)), []);
    assert.doesNotMatch(
      model.exchanges[0].request.body,
      /"name":"(web_|semantic_|session_store|fetch_)/,
    );
  });
});

describe("decide", () => {
  it("compares Claude Code with Copilot and Gemini on a mined task", async () => {
    const { path } = await repoWith(words("one"));
    const cwd = scratch("bench");
    await expectExit(0, mine(path), { cwd });
    const hosts = ["copilot", "gemini"];
    const configs = Object.fromEntries(["claude", ...hosts].map((agent) => [agent, { agent }]));
    writeFiles(cwd, { "packs/configs.jsonc": { configs } });
    const args = [
      "decide",
      "claude",
      ...hosts,
      "--budget",
      "0.1",
      "--no-draft",
      "--rehearse",
      "--json",
    ];
    const { decisions } = (await expectExit(0, args, { cwd, hosts })).json();
    assert.deepEqual(decisions.map(({ config }) => config), hosts);
    for (const { pairs, ties } of decisions) assert.ok(pairs > 0 && ties === pairs);
    for (const name of ["claude", ...hosts]) {
      const { passed, meter } = readJson(cwd, "rehearsal/runs", `${name}-r1`, "score.json");
      assert.deepEqual([passed, meter], [true, "agrees"]);
    }
  });
});

/** A PATH with Qwen Code, and the Node.js that it needs. */
async function pathWithQwen() {
  const [node, qwen] = await Promise.all([
    cachedFolder(
      "build/node-22",
      (into) => installFromCondaForge(join(into, "env"), "nodejs=22"),
    ),
    npmTool({ "@qwen-code/qwen-code": "0.24.4" }),
  ]);
  return [join(node, "env/bin"), join(qwen, "node_modules/.bin"), Deno.env.get("PATH")].join(":");
}

describe("Qwen Code, from a config alone", needing("sandbox", "micromamba"), () => {
  const dialect = chatDialect((action) =>
    action.do === "shell"
      ? ["run_shell_command", { command: action.command }]
      : [`${action.do}_file`, { file_path: action.path, content: action.content }]
  );

  async function runQwen(code, steps) {
    const command = [
      "qwen",
      "--acp",
      "--auth-type",
      "openai",
      "--approval-mode",
      "default",
      "--model",
      "gpt-6.1-sol",
    ];
    const cwd = tinyBench({
      "packs/configs.jsonc": { configs: { qwen: { agent: "acp", command, model: "gpt-6.1-sol" } } },
    });
    const inWork = (step) => ({ body }) => {
      const [work] = /\/[^"\s]*\/ws-\w+\/app/.exec(body);
      return {
        ...step,
        actions: step.actions?.map((one) => ({ ...one, path: join(work, one.path ?? "") })),
      };
    };
    await using model = await scriptedModel({
      dialect,
      worker: steps.map(inWork),
      po: [po("question", "Greet a stranger.")],
      // After its answer, it asks what to remember and what the user may type next.
      intercept: ({ last }) =>
        /Managed memory|SUGGESTION MODE/.test(last) ? say("Nothing.") : undefined,
    });
    const env = {
      PATH: await pathWithQwen(),
      HOME: writeFiles(scratch(), {
        ".config/flowbench/settings.jsonc": { passEnv: ["OPENAI_*"] },
      }),
    };
    const score = (await expectExit(code, ["run", "qwen", "--json"], { cwd, model, env })).json();
    return { score, exchanges: model.exchanges };
  }

  it("asks the PO, resumes, and is billed for the calls that it reports nowhere", async () => {
    const { score, exchanges } = await runQwen(0, [
      say("What about an empty name?"),
      read("src/greet.mjs"),
      SOLVE,
      shell("node test/greet.test.mjs"),
      say("It greets by name."),
    ]);
    const fromWorker = exchanges.filter(({ request }) => !request.forPo);
    assert.deepEqual([score.passed, score.turns, score.po.fallbacks], [true, 2, 0]);
    assert.ok(fromWorker.length > 5);
    assert.equal(score.usd_is_lower_bound, false);
    assertDollars(score.usd + score.usd_po, served(exchanges));
    assertDollars(score.usd, served(fromWorker));
    assert.match(fromWorker.at(-1).request.body, /What about an empty name[^]*Greet a stranger/);
    const { activities } = readJson(score.folder, "stages.json");
    assert.deepEqual(activities.map(({ activity }) => activity).sort(), [
      "editing code",
      "overhead",
      "reading",
      "running tests",
      "talking with the PO",
    ]);
  });

  it("is blocked by a provider's error", async () => {
    const { score } = await runQwen(3, Array(10).fill(failure(400, "not today")));
    assert.deepEqual([score.status, score.end_reason], ["blocked", "provider_error"]);
  });
});

describe("the profile in docs/extending.md", needing("sandbox", "micromamba"), () => {
  it("adds an agent that can be rehearsed", async () => {
    const own = (path) => join(ownPath(), path);
    const [, profile] = /```ts\n([^]*?)```/.exec(Deno.readTextFileSync(own("docs/extending.md")));
    const source = `${profile.replaceAll('"../', `"${own("lib/agents")}/`)}
      import { AGENTS } from "${own("lib/agents/registry.ts")}";
      import { main } from "${own("main.ts")}";
      AGENTS.push(qwen);
      Deno.exit(await main(Deno.args));`;
    const entry = join(writeFiles(scratch(), { "main.ts": source }), "main.ts");
    const command = [
      Deno.execPath(),
      "run",
      "-A",
      "--no-check",
      "--config",
      own("deno.json"),
      entry,
    ];
    const args = ["run", "bare", "--agent", "qwen", "--po-agent", "claude", "--rehearse", "--json"];
    const env = { PATH: await pathWithQwen() };
    const score = (await expectExit(0, args, { cwd: tinyBench(), command, env })).json();
    assert.deepEqual([score.passed, score.turns, score.usd > 0], [true, 2, true]);
    const { stages } = readJson(score.folder, "stages.json");
    assert.deepEqual(stages.flatMap(({ files }) => files), ["src/greet.mjs"]);
  });
});
