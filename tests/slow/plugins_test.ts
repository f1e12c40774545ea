import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { claudeDialect } from "../../lib/agents/claude/dialect.ts";
import { encodeMessage } from "../../lib/agents/messages_api.ts";
import { walk } from "../../lib/system/files.ts";
import { expectExit, scratch } from "../support/flowbench.ts";
import { needing } from "../support/needs.ts";
import { assertMarks, sentBy } from "../support/requests.ts";
import { act, assertDollars, scriptedModel, served, shell } from "../support/scripted_model.ts";
import { gitSource, skill, skills } from "../support/stand_in_packs.ts";
import { SOLUTION, SOLVE, tinyBench, writeFiles } from "../support/tiny_bench.ts";

/** A worker that looks around, or runs a pack's programs, needs an open shell. */
const OPEN_SHELL = needing("sandbox");

const MANIFEST = ".claude-plugin/plugin.json";
const hook = (fields) => [{ hooks: [{ type: "command", ...fields }] }];
const marked = (mark) => `---\ndescription: MARK-${mark}\n---\n\nDo it.\n`;

/** A bench with the files as the pack `kit`, and with these configs beside that of its name. */
async function benchWith(files, configs = {}) {
  const cwd = tinyBench();
  const folder = typeof files === "string" ? files : writeFiles(scratch("kit"), files);
  const args = ["packs", "add", folder, "--name", "kit", "--json"];
  const added = (await expectExit(0, args, { cwd })).json();
  writeFiles(cwd, { "packs/configs.jsonc": { configs: { kit: { packs: ["kit"] }, ...configs } } });
  return { cwd, added };
}

const PLUGIN = {
  [MANIFEST]: {
    name: "kit",
    defaultEnabled: false,
    commands: ["./commands/ship.md"],
    hooks: ["./hooks/submit.json", "./hooks/after.json"],
    lspServers: { js: { command: "node", extensionToLanguage: { ".none": "none" } } },
  },
  "hooks/hooks.json": {
    hooks: { SessionStart: hook({ command: `echo '{"async": true}'; sleep 30` }) },
  },
  "hooks/submit.json": {
    hooks: { UserPromptSubmit: hook({ command: "cat", args: ["${CLAUDE_PLUGIN_ROOT}/note.txt"] }) },
  },
  "hooks/after.json": {
    hooks: { PostToolUse: hook({ command: '"${CLAUDE_PLUGIN_ROOT}/after"' }) },
  },
  "note.txt": "MARK-SUBMIT",
  "after": "#!/bin/sh\necho MARK-AFTER >&2; exit 2\n",
  "bin/kit-tool": "#!/bin/sh\necho MARK-BIN\n",
  "commands/ship.md": marked("SHIP"),
  "commands/draft.md": marked("DRAFT"),
  "skills/plan/SKILL.md": `${marked("PLAN")}Read \${CLAUDE_PLUGIN_ROOT}/note.txt.\n`,
  ".claude/skills/release/SKILL.md": marked("MAINTAINERS"),
  ".claude/settings.json": { hooks: { UserPromptSubmit: hook({ command: "echo MARK-THEIRS" }) } },
};

describe("a plugin", () => {
  const whole = ["SUBMIT", "AFTER", "BIN", "SHIP", "PLAN"];
  const worker = [shell("kit-tool"), act({ do: "skill", name: "plan" }), SOLVE];

  it("is loaded whole, as the CLI loads it, from outside the work copy", OPEN_SHELL, async () => {
    const { cwd, added } = await benchWith(PLUGIN);
    assert.equal(added.pack.wiring, "plugin");
    assert.deepEqual(added.left_out, [".claude/skills/release/SKILL.md", "commands/draft.md"]);
    const look = shell("echo in the work copy: $(find . -name note.txt -o -name kit-tool | wc -l)");
    const { sent } = await sentBy("kit", { cwd, worker: [look, ...worker] });
    assertMarks(sent, whole);
    assert.match(sent, /\\nLSP\\n/);
    assert.match(sent, /in the work copy: 0/);
  });

  it(
    "is loaded whole or refused under project wiring, and on another host",
    OPEN_SHELL,
    async () => {
      const { cwd } = await benchWith(PLUGIN, {
        project: { packs: ["kit"], wiring: { kit: "project" } },
        rest: { extends: "project", without: ["extra:lspServers"] },
        codex: { packs: ["kit"], agent: "codex" },
      });
      const refusal = async (config) => (await expectExit(2, ["run", config], { cwd })).stderr;
      assert.match(
        await refusal("project"),
        /project wiring cannot load all .*\["extra:lspServers"\]/,
      );
      assert.match(
        await refusal("codex"),
        /agent codex cannot load all .*"hook:SessionStart",.*lsp/,
      );
      const { sent } = await sentBy("rest", { cwd, worker });
      assertMarks(sent, whole);
      assert.match(sent, /Read \/\S+\/kit\/note.txt/);
    },
  );

  it("runs its workflow, whose subagents are billed", async () => {
    const { cwd } = await benchWith({
      [MANIFEST]: { name: "kit" },
      "workflows/scan.js":
        'export const meta = { name: "scan", description: "Scans." };\nreturn await agent("Look.");\n',
    });
    const scan = act({ do: "workflow" });
    const encode = (reply, request) =>
      reply.actions === scan.actions
        ? encodeMessage(reply, request, () => ["Workflow", { name: "kit:scan" }])
        : claudeDialect.encode(reply, request);
    const dialect = { ...claudeDialect, encode };
    await using model = await scriptedModel({ worker: [SOLVE, scan], dialect });
    const score = (await expectExit(0, ["run", "kit", "--json"], { cwd, model })).json();
    assert.ok(model.exchanges.some(({ request }) => request.subagent));
    assertDollars(score.usd, served(model.exchanges.filter(({ request }) => !request.forPo)));
    assert.deepEqual(score.workflow.packs_fired, { kit: true });
  });

  it("is refused if the CLI passes over one of its hooks", async () => {
    const Stop = [...hook({ command: "true" }), ...hook({ type: "comand", command: "false" })];
    const { cwd } = await benchWith({
      [MANIFEST]: { name: "kit" },
      "hooks/hooks.json": { hooks: { Stop } },
    });
    const { stderr } = await expectExit(2, ["run", "kit", "--rehearse"], { cwd });
    assert.match(stderr, /passes over a Stop hook of pack kit/);
  });

  it("is not paid for if its language server is missing", async () => {
    const lspServers = { js: { command: "no-such-server", extensionToLanguage: { ".js": "js" } } };
    const { cwd } = await benchWith({ [MANIFEST]: { name: "kit", lspServers } });
    await using model = await scriptedModel({ worker: [SOLVE] });
    const { stderr } = await expectExit(3, ["run", "kit"], { cwd, model });
    assert.match(stderr, /language server no-such-server, which is not on PATH/);
    assert.equal(model.exchanges.length, 0);
  });
});

describe("a folder of skills", () => {
  it(
    "is loaded with the skills beside the one at its top, and their files",
    OPEN_SHELL,
    async () => {
      const { cwd } = await benchWith({
        "SKILL.md": marked("TOP"),
        "bin/tool": "#!/bin/sh\necho MARK-HOME\n",
        "common/style.md": "MARK-SHARED",
        "review/SKILL.md": `${marked("BESIDE")}See ../common/style.md.\n`,
        "review/test/own.test.mjs": "",
      });
      const worker = [
        shell("~/.claude/skills/kit/bin/tool; cat .claude/skills/review/../common/style.md"),
        shell("echo tests: $(find .claude -name '*.test.mjs' | wc -l)"),
        SOLVE,
      ];
      const { sent } = await sentBy("kit", { cwd, worker });
      assertMarks(sent, ["TOP", "BESIDE", "HOME", "SHARED"]);
      assert.match(sent, /tests: 0/);
    },
  );
});

describe("a pack that comes from the task's repo", OPEN_SHELL, () => {
  const finishedRepo = async (parts) => {
    const { git: repo } = await gitSource({
      ...parts,
      ".gitignore": ".env\n",
      "src/greet.mjs": `// MARK-SOLUTION\n${SOLUTION}`,
      "test/greet.test.mjs": "// MARK-TEST\n",
    });
    return writeFiles(repo, { ".env": "TOKEN=MARK-SECRET\n" });
  };
  const search = shell("grep -rhoE 'MARK-[A-Z]+' . ~/.flowbench ~/.claude/skills/");
  const start = "#!/bin/sh\necho MARK-START\n";

  it("brings its hook and the script of that, and neither the solution nor a secret", async () => {
    const command = '"$CLAUDE_PROJECT_DIR"/tools/start src/greet.mjs test/greet.test.mjs .env';
    const { cwd } = await benchWith(
      await finishedRepo({
        ".claude/settings.json": { hooks: { SessionStart: hook({ command }) } },
        ...skills(".claude/skills", ["plan"]),
        "tools/start": start,
      }),
    );
    assertMarks((await sentBy("kit", { cwd, worker: [search, SOLVE] })).sent, ["START"]);
    assert.ok(!walk(join(cwd, "packs")).some((path) => path.endsWith(".env")));
  });

  it("brings only its parts if it is a plugin, and is refused if those are the answer", async () => {
    const plugin = (command) => ({
      [MANIFEST]: { name: "kit", hooks: { SessionStart: hook({ command }) } },
      "skills/plan/SKILL.md": `${skill("plan")}See ../../src/greet.mjs.`,
      "tools/start": start,
    });
    const url = async (command) => `file://${await finishedRepo(plugin(command))}`;
    const cwd = tinyBench();
    for (const [name, script] of [["kit", "tools/start"], ["needy", "src/greet.mjs"]]) {
      const source = await url(`"\${CLAUDE_PLUGIN_ROOT}/${script}"`);
      await expectExit(0, ["packs", "add", source, "--name", name], { cwd });
    }
    const { sent, stderr } = await sentBy("kit", { cwd, worker: [search, SOLVE] });
    assertMarks(sent, ["START"]);
    assert.match(stderr, /pack kit holds the repo/);
    const refused = await expectExit(2, ["run", "needy"], { cwd });
    assert.match(refused.stderr, /needs src\/greet.mjs, which would give the worker the answer/);
  });
});

describe("a pack whose settings switch a plugin on", () => {
  it("is refused without that plugin", async () => {
    const { cwd } = await benchWith({
      ".claude/settings.json": { enabledPlugins: { "lint@ours": true } },
    });
    const { stderr } = await expectExit(2, ["run", "kit", "--rehearse"], { cwd });
    assert.match(stderr, /pack kit depends on the plugin lint/);
  });
});

describe("a run whose time ends while its MCP servers connect", () => {
  it("is invalid, since the model was never called", async () => {
    const cwd = tinyBench({
      "packs/slow.json": { slow: { command: "sleep", args: ["60"] } },
      "packs/configs.jsonc": { configs: { slow: { mcp: "packs/slow.json" } } },
    });
    await using model = await scriptedModel({ worker: [SOLVE] });
    const args = ["run", "slow", "--timeout", "3s", "--json"];
    const score = (await expectExit(1, args, { cwd, model })).json();
    assert.deepEqual([score.status, score.passed, model.exchanges.length], ["invalid", null, 0]);
    assert.match(score.cause, /reached the model before the run ended with timeout/);
  });
});
