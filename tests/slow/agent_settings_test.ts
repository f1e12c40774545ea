import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { exists } from "../../lib/system/files.ts";
import { expectExit, readJson, scratch } from "../support/flowbench.ts";
import { managing } from "../support/managed.ts";
import { needing } from "../support/needs.ts";
import { scriptedModel, shell } from "../support/scripted_model.ts";
import { skill } from "../support/stand_in_packs.ts";
import { SOLVE, TINY_TASK, tinyBench, writeFiles } from "../support/tiny_bench.ts";
import { failedCalls, workerRequests } from "../support/tool_calls.ts";

const hook = (command, more = {}) => [{ hooks: [{ type: "command", command, ...more }] }];
const SETTINGS = "tasks/app/.claude/settings.json";

/** A bench whose config `kit` has a pack with these hooks. */
function kitBench(hooks, files) {
  return tinyBench({
    "variants/kit/skills/plan/SKILL.md": skill("plan"),
    "variants/kit/hooks/hooks.json": { hooks },
    ...files,
  });
}

describe("a repo's own Claude Code settings", () => {
  const failing = {
    SessionStart: [...hook("sleep 20", { timeout: 1 }), ...hook("sh", { args: ["-c", "exit 1"] })],
    PostToolUse: hook("exit 1"),
    Stop: hook("no-such-linter"),
  };

  it("may have failing hooks, and neither break nor override the run", async () => {
    const cwd = kitBench({ SessionStart: hook("echo From the pack."), PostToolUse: hook("true") }, {
      [SETTINGS]: {
        hooks: failing,
        sandbox: { enabled: true },
        model: "claude-fable-5-1",
        enabledPlugins: { "lint@company": true },
        env: { APP_MODE: "testing", ANTHROPIC_BASE_URL: "http://127.0.0.1:0" },
        permissions: {
          ask: ["Bash(git commit:*)"],
          deny: ["Write", "Bash(git gc:*)"],
          disableBypassPermissionsMode: "disable",
        },
      },
      "tasks/app/.claude/skills/old/skill.md": "A skill that the CLI ignores.\n",
      "tasks/app/.mcp.json": { mcpServers: {} },
    });
    const worker = [
      SOLVE,
      shell("git commit -qam Greet"),
      shell("node -p process.env.APP_MODE.toUpperCase\\(\\)"),
      shell("git gc"),
    ];
    await using model = await scriptedModel({ worker });
    const outcome = await expectExit(0, ["run", "kit", "--json"], { cwd, model });
    const said =
      "sandbox, model, enabledPlugins, env.ANTHROPIC_BASE_URL, permissions.ask, permissions.deny Write, " +
      "permissions.disableBypassPermissionsMode; .mcp.json";
    assert.ok(outcome.stderr.split("turn 1")[0].includes(said), outcome.stderr);
    assert.equal(outcome.json().passed, true);
    assert.match(
      failedCalls(join(cwd, "runs/kit-r1")).join("\n"),
      /^Permission .* git gc has been denied\.$/,
    );
    assert.match(workerRequests(model).at(-1), /From the pack[^]*TESTING/);
    assert.doesNotMatch(
      Deno.readTextFileSync(join(cwd, "runs/kit-r1/post.diff")),
      /settings\.json/,
    );
  });

  it("do not hide the failure of a pack's hook", async () => {
    const cwd = kitBench({ SessionStart: hook("echo broken pack; exit 1") }, {
      [SETTINGS]: { hooks: failing },
    });
    await using model = await scriptedModel({ worker: [SOLVE] });
    const { cause } = (await expectExit(1, ["run", "kit", "--json"], { cwd, model })).json();
    assert.match(cause, /SessionStart hook failed: broken pack/);
  });

  const flawed = {
    "are no JSON": ['{ "hooks": ', /settings\.json, which cannot be read/],
    "have a malformed hook": [{ hooks: { Stop: "lint" } }, /settings\.json: hooks$/m],
    "switch all hooks off": [
      { disableAllHooks: true, hooks: failing },
      /settings\.json: disableAllHooks, hooks$/m,
    ],
    "have a comment": ['// Ours.\n{ "language": "English", }', /^(?![^]*warning)/],
  };
  for (const [flaw, [settings, said]] of Object.entries(flawed)) {
    it(`leave a sound file if they ${flaw}`, async () => {
      const work = scratch();
      const { stderr } = await expectExit(0, ["prep", "bare", work], {
        cwd: tinyBench({ [SETTINGS]: settings }),
      });
      assert.match(stderr.replace(/^warning: no sandbox.*/, ""), said);
      const { hooks, disableAllHooks } = readJson(work, ".claude/settings.json");
      assert.deepEqual([hooks, disableAllHooks], [{}, undefined]);
    });
  }

  it("are not written through a link that leads out of the repo", async () => {
    const [cwd, outside] = [
      tinyBench(),
      writeFiles(scratch(), { "settings.json": { model: "mine" } }),
    ];
    Deno.symlinkSync(outside, join(cwd, "tasks/app/.claude"));
    await expectExit(0, ["prep", "bare", scratch()], { cwd });
    assert.deepEqual(readJson(outside, "settings.json"), { model: "mine" });
  });
});

describe("managed settings", needing("bwrap"), () => {
  it("are a condition of the run, and their plugins do not void it", async () => {
    const command = managing({
      "managed-settings.json": {
        enabledPlugins: { "lint@company": true },
        extraKnownMarketplaces: {
          company: { source: { source: "directory", path: "/etc/claude-code/market" } },
        },
        hooks: { PostToolUse: hook("exit 1") },
      },
      "market/.claude-plugin/marketplace.json": {
        name: "company",
        owner: { name: "IT" },
        plugins: [{ name: "lint", source: "./lint" }],
      },
      "market/lint/.claude-plugin/plugin.json": { name: "lint" },
      "market/lint/skills/tidy/SKILL.md": skill("tidy"),
    });
    const cwd = tinyBench();
    await using model = await scriptedModel({ worker: [SOLVE] });
    assert.equal(
      (await expectExit(0, ["run", "bare", "--json"], { cwd, model, command })).json().passed,
      true,
    );
    assert.match(workerRequests(model)[0], /lint:tidy/);
    const { stderr } = await expectExit(2, ["matrix"], { cwd, model });
    assert.match(stderr, /other conditions: managed_settings was "\w+", is absent/);
  });

  const KEY = "dummy-company-key-7d41";
  const LOGINS = {
    "a gateway's token": { env: { ANTHROPIC_AUTH_TOKEN: KEY } },
    // No sandbox shows the user's home.
    "a helper's key": { apiKeyHelper: "cat ~/key" },
  };
  for (const [login, settings] of Object.entries(LOGINS)) {
    it(`keep ${login} from the worker and its checks, and their rules still hold`, async () => {
      const permissions = { deny: ["Bash(date:*)"] };
      const command = managing({ "managed-settings.json": { ...settings, permissions } });
      // In base 64, so that no redaction hides a leak.
      const search = "(cat /etc/claude-code/*.json ~/.claude/api-key; env) 2>&1 | base64 -w0";
      await using model = await scriptedModel({ worker: [shell(search), shell("date"), SOLVE] });
      const typecheck = { command: "! grep -r . /etc/claude-code" };
      const cwd = tinyBench({ "tasks/greet.jsonc": { ...TINY_TASK, typecheck } });
      const env = { HOME: writeFiles(scratch("home"), { key: KEY }), ANTHROPIC_API_KEY: "" };
      const score = (await expectExit(0, ["run", "bare", "--json"], { cwd, model, command, env }))
        .json();
      assert.deepEqual([score.passed, score.typecheck, score.meter], [true, true, "agrees"]);

      const [, searched, dated] = model.exchanges.map(({ request }) => request.last);
      const found = atob(/^[\w+/=]{80,}/m.exec(searched)[0]);
      assert.match(found, /standin0/);
      assert.ok(!found.includes(KEY), found);
      assert.match(dated, /denied/);
      const sent = model.exchanges.map(({ request }) => request.headers.get("authorization"));
      assert.deepEqual([...new Set(sent)], [`Bearer ${KEY}`]);
    });
  }

  it("are refused before anything is spent, if they would break the run", async () => {
    const command = managing({
      "managed-settings.d/rules.json": { allowManagedPermissionRulesOnly: true },
    });
    const cwd = tinyBench();
    await using model = await scriptedModel({ worker: [SOLVE] });
    const { stderr } = await expectExit(3, ["run", "bare"], { cwd, model, command });
    assert.match(stderr, /rules\.json\) would break the run: allowManagedPermissionRulesOnly/);
    assert.deepEqual([model.exchanges, exists(join(cwd, "runs"))], [[], false]);
  });
});
