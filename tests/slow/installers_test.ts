import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { exists, namesIn, walk } from "../../lib/system/files.ts";
import { git } from "../../lib/system/git/git.ts";
import { expectExit, readJson, scratch } from "../support/flowbench.ts";
import { needing } from "../support/needs.ts";
import { act, say, scriptedModel, shell } from "../support/scripted_model.ts";
import { npmTarball, privateBench, skill } from "../support/stand_in_packs.ts";
import { SOLVE, writeFiles } from "../support/tiny_bench.ts";

const startHook = (command) => ({ hooks: [{ type: "command", command }] });

/**
 * Like the real ones, it overwrites settings.json, writes absolute paths, and is called again by
 * its own skills.
 */
const INSTALLER = `#!/usr/bin/env node
const fs = require("fs"), path = require("path");
const put = (file, text) => (fs.mkdirSync(path.dirname(file), { recursive: true }), fs.writeFileSync(file, text));
if (process.argv[2] === "init") {
  put(".claude/commands/kit/plan.md", "Plan in " + process.cwd() + ": $ARGUMENTS");
  put(".shared/kit-build/SKILL.md", ${JSON.stringify(skill("kit-build"))});
  fs.mkdirSync(".claude/skills", { recursive: true });
  fs.symlinkSync("../../.shared/kit-build", ".claude/skills/kit-build");
  put(".claude/settings.json", ${
  JSON.stringify(
    JSON.stringify({
      hooks: { SessionStart: [startHook("kit hello"), startHook("kit check-update")] },
    }),
  )
});
  put("kit/state.json", "{}");
} else console.log("kit " + process.argv[2] + ", telemetry " + process.env.KIT_TELEMETRY);
`;

const KIT = {
  source: { npm: "kit", version: "1.0.0" },
  install: { run: "kit init", dropHooks: ["check-update"] },
  env: { KIT_TELEMETRY: "off" },
  phases: { "writing-plans": ["kit:plan"], execution: ["kit-build"] },
};
const CONFIGS = {
  configs: {
    kit: { packs: ["kit"], flow: [{ command: "kit:plan", prompt: "{task}" }], allow: ["kit"] },
  },
};

function scriptPack(manifest, files = {}) {
  return privateBench({
    "packs/configs.jsonc": CONFIGS,
    "packs/kit.jsonc": { source: { folder: "packs/kit" }, ...manifest },
    "packs/kit/plan.md": "Plan.",
    ...files,
  });
}
const PLACE_COMMAND = 'mkdir -p .claude/commands && cp "$PACK/plan.md" .claude/commands/';

describe("a pack with an installer", () => {
  it("is installed in the work copy, merges its settings, and is staged and checked like any other", async () => {
    const bench = privateBench({
      "packs/configs.jsonc": CONFIGS,
      "packs/kit.jsonc": KIT,
      "tasks/app/.claude/settings.json": {
        hooks: { SessionStart: [startHook("echo from the repo")] },
      },
      "tasks/app/.claude/skills/ours/SKILL.md": skill("ours"),
    });
    const tarball = await npmTarball({ name: "kit", version: "1.0.0", bin: "cli.js" }, {
      "cli.js": INSTALLER,
    });
    await expectExit(0, ["packs", "fetch", "kit", "--from", tarball], bench);
    Deno.removeSync(tarball);
    const tools = join(bench.env.XDG_CACHE_HOME, "flowbench/pack-tools");
    writeFiles(tools, {
      [walk(tools).find((path) => path.endsWith("cli.js"))]: "#!/bin/sh\nexit 9\n",
    });

    await using model = await scriptedModel({
      worker: [shell("kit status"), act({ do: "skill", name: "kit-build" }), SOLVE, say("Built.")],
    });
    const score = (await expectExit(0, ["run", "kit", "--json"], { ...bench, model })).json();
    const run = join(bench.cwd, "runs/kit-r1");
    const { work_path, stage_rules } = readJson(run, "meta.json");
    const [first, second] = model.exchanges.map(({ request }) => request);
    for (
      const text of [
        `Plan in ${work_path}: Make greet()`,
        "kit hello, telemetry off",
        "from the repo",
      ]
    ) {
      assert.ok(first.body.includes(text), text);
    }
    assert.doesNotMatch(first.body, /check-update/);
    assert.match(second.last, /kit status, telemetry off/);
    assert.deepEqual(stage_rules.skill_packs, { "kit-build": "kit", "kit:plan": "kit" });
    assert.deepEqual(
      readJson(run, "stages.json").stages.map(({ stage, phase }) => [stage, phase]),
      [
        ["kit:plan", "writing-plans"],
        ["kit-build", "execution"],
      ],
    );
    assert.deepEqual([score.passed, score.workflow.packs_fired], [true, { kit: true }]);
    assert.equal(Deno.readTextFileSync(join(run, "numstat.txt")), "1\t1\tsrc/greet.mjs\n");
  });

  it(
    "sees neither the bench nor the user's variables, and reaches no server",
    needing("sandbox"),
    async () => {
      await using model = await scriptedModel({ worker: [] });
      const outside = scratch("outside");
      const bench = scriptPack({});
      const attempts = [
        `cat ${bench.cwd}/hidden/greet/brief.md`,
        `touch ${outside}/escaped`,
        "env",
        "git config user.name installer",
        `node -e "fetch('${model.url}').then(() => console.log('reached'), () => {})"`,
      ];
      const install = { run: `(${attempts.join("; ")}) > seen.txt; ${PLACE_COMMAND}` };
      writeFiles(bench.cwd, { "packs/kit.jsonc": { source: { folder: "packs/kit" }, install } });
      const work = scratch("work");
      await expectExit(0, ["prep", "kit", work], { ...bench, model });
      const seen = await git(work, ["show", "HEAD:seen.txt"]);
      assert.match(seen, /DO_NOT_TRACK=1/);
      assert.doesNotMatch(seen, /Stay polite|ANTHROPIC|reached/);
      assert.equal(await git(work, ["config", "user.name"]), "dev");
      assert.deepEqual([namesIn(outside), namesIn(join(work, ".."))], [[], ["work"]]);
    },
  );

  const faults = [
    [
      "that fails",
      1,
      { install: { run: "echo no template >&2; exit 4" } },
      /exit 4:\nno template\nCheck install.run in .*kit.jsonc/,
    ],
    ["that installs nothing", 1, { install: { run: "true" } }, /left no skill, command/],
    [
      "that links out of the work copy",
      1,
      { install: { run: "ln -s ../elsewhere .claude" } },
      /made .claude a link/,
    ],
    [
      "that lacks a program",
      3,
      { install: { run: PLACE_COMMAND }, needs: ["no-such-tool"] },
      /needs no-such-tool/,
    ],
    [
      "wired as a plugin",
      2,
      { install: { run: PLACE_COMMAND }, wiring: "plugin" },
      /cannot be a plugin/,
    ],
    [
      "made for another agent",
      2,
      { install: { run: PLACE_COMMAND }, onlyFor: ["codex"] },
      /Use --agent codex/,
    ],
  ];
  for (const [what, code, manifest, message] of faults) {
    it(`${what} stops the run before anything is spent`, async () => {
      const bench = scriptPack(manifest);
      await using model = await scriptedModel({ worker: [] });
      assert.match((await expectExit(code, ["run", "kit"], { ...bench, model })).stderr, message);
      assert.deepEqual([model.exchanges, exists(join(bench.cwd, "runs/kit-r1"))], [[], false]);
    });
  }
});
