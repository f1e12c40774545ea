import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { listRuns } from "../../lib/store/out_folder.ts";
import { copyFiles, namesIn } from "../../lib/system/files.ts";
import { expectExit, readJson } from "../support/flowbench.ts";
import { costing } from "../support/matrix.ts";
import { grepTasks } from "../support/more_tasks.ts";
import { pricedBench } from "../support/priced_workers.ts";
import { assertDollars, say, scriptedModel } from "../support/scripted_model.ts";
import { GREP_TASK, SOLUTION, SOLVE, tinyBench, writeFiles } from "../support/tiny_bench.ts";

const page = (name, description) =>
  `---\nname: ${name}\ndescription: ${description}\n---\nDo it.\n`;

describe("a part that works through a hook", () => {
  it("has fired if the hook injects it, and so has a hook that only calls a model", async () => {
    const start = { type: "command", command: 'cat "${CLAUDE_PLUGIN_ROOT}/skills/rules/SKILL.md"' };
    const cwd = tinyBench({
      "variants/kit/.claude-plugin/plugin.json": { name: "kit" },
      "variants/kit/skills/rules/SKILL.md": `${
        page("rules", "Rules.")
      }Always ask before you build.\n`,
      "variants/kit/skills/idle/SKILL.md": page("idle", "Idle."),
      "variants/kit/hooks/hooks.json": { hooks: { SessionStart: [{ hooks: [start] }] } },
      "variants/judge/.claude-plugin/plugin.json": { name: "judge" },
      "variants/judge/skills/unused/SKILL.md": page("unused", "Unused."),
      "variants/judge/hooks/hooks.json": {
        hooks: { Stop: [{ hooks: [{ type: "prompt", prompt: "Is it finished? $ARGUMENTS" }] }] },
      },
      "packs/configs.jsonc": { configs: { both: { packs: ["kit", "judge"] } } },
    });
    const verdict = costing(0.5, say('{"ok": true}'));
    await using model = await scriptedModel({
      worker: [SOLVE],
      intercept: ({ body }) => body.includes("Is it finished?") ? verdict : undefined,
    });
    const { workflow } = (await expectExit(0, ["run", "both", "--json"], { cwd, model })).json();
    assert.deepEqual(workflow.packs_fired, { kit: true, judge: true });
    const { parts, never_fired } = (await expectExit(0, ["ablate", "both", "--json"], { cwd }))
      .json();
    assert.deepEqual(never_fired.sort(), ["skill:idle", "skill:unused"]);
    assert.equal(parts.find(({ part }) => part === "skill:rules").removable, false);
    assert.equal(parts[0].part, "hook:Stop");
    assertDollars(parts[0].usd, 0.5);
  });
});

describe("ablate --budget", () => {
  it("copes with a repo's skill that only some tasks have", async () => {
    const skill = { "tasks/later/.agents/skills/new/SKILL.md": page("new", "New.") };
    const work =
      `bill 1; solve; echo '{"type": "tool", "kind": "edit", "target": "src/greet.mjs"}'`;
    const cwd = writeFiles(pricedBench({ bare: work }, 2), skill);
    copyFiles(join(cwd, "tasks/app"), join(cwd, "tasks/later"));
    writeFiles(cwd, { "tasks/greet.jsonc": { ...GREP_TASK, repo: { folder: "tasks/later" } } });
    const { stdout } = await expectExit(0, ["ablate", "bare", "--budget=10"], { cwd });
    assert.match(stdout, /^skill:new +inconclusive +2 /m);
    assert.match(stdout, /Hidden tests cannot see what your team's conventions are for/);
  });
});

/** It solves the task only with the skill `needed`, and spends $3 on `dear` if that is there. */
const WORKER = `cat >/dev/null
bill() { echo '{"type": "usage", "usd": '$1'}'; }
load() { [ -d .agents/skills/$1 ] && echo '{"type": "tool", "kind": "skill", "target": "'$1'"}'; }
if [ "$FLOWBENCH_ROLE" = po ]; then echo '{"kind": "done"}'; bill 0.01; exit; fi
bill 0.5
if load dear; then bill 3; fi
if load needed; then bill 2; printf %s '${SOLUTION}' > src/greet.mjs; fi
echo Done.`;

const skill = (name) => [
  `packs/kit/skills/${name}/SKILL.md`,
  `---\nname: ${name}\ndescription: The ${name} one.\n---\nDo it.\n`,
];

const kit = {
  agent: "command",
  command: ["sh", "-c", WORKER],
  model: "claude-sonnet-5",
  packs: ["kit"],
};

const kitBench = (tasks) =>
  tinyBench({
    ...grepTasks(tasks),
    ...Object.fromEntries(["needed", "dear", "idle"].map(skill)),
    "packs/kit.jsonc": { source: { folder: "packs/kit" } },
    "packs/configs.jsonc": { configs: { kit } },
  });

describe("ablate --budget", () => {
  it("screens the cuts where tasks can be held out, and tests only their combination", async () => {
    const args = ["ablate", "kit", "--gap=50%", "--budget=900", "--json"];
    const result = (await expectExit(0, args, { cwd: kitBench(6) })).json();
    assert.deepEqual(
      result.candidates.map(({ without, verdict, dropped }) => [...without, dropped ?? verdict]),
      [
        ["skill:idle", null],
        ["skill:dear", null],
        ["skill:needed", "its passes collapsed"],
        ["skill:idle", "skill:dear", "cheaper"],
      ],
    );
    assert.deepEqual(result.recommended.without, ["skill:idle", "skill:dear"]);
    assert.deepEqual(result.holdout, ["greet3", "greet4", "greet5", "greet6"]);
  });

  it("keeps the part that is needed, and cuts the dear one and the one that never fires", async () => {
    const cwd = kitBench(1);
    const ablate = ["ablate", "kit", "--gap=50%"];
    const short = (await expectExit(0, [...ablate, "--budget=60", "--json"], { cwd })).json();
    assert.equal(short.recommended, null);
    assert.deepEqual(short.parts.map(({ part, usd }) => [part, usd]), [
      ["skill:dear", 3],
      ["skill:needed", 2],
      ["skill:idle", 0],
    ]);

    const whole = [...ablate, "--budget=900"];
    const result = (await expectExit(0, [...whole, "--json", "--write=slim"], { cwd })).json();
    assert.deepEqual(result.candidates.map(({ without, verdict }) => [...without, verdict]), [
      ["skill:idle", "no-saving"],
      ["skill:dear", "cheaper"],
      ["skill:needed", "worse"],
      ["skill:idle", "skill:dear", "cheaper"],
    ]);
    assert.deepEqual(namesIn(join(cwd, "slim/skills")), ["needed"]);
    const [first, second] = readJson(cwd, "ablate/kit/decide.json").registered;
    assert.equal(first.skipped_reps.kit, 5);
    assert.ok(second.skipped_reps.kit >= 5 + result.decisions[1].pairs);

    const runs = listRuns(join(cwd, "ablate/kit")).length;
    const { stdout } = await expectExit(0, whole, { cwd });
    assert.equal(listRuns(join(cwd, "ablate/kit")).length, runs);
    assert.match(stdout, /Never fired in \d+ runs: skill:idle\.\nThat alone does not show/);
    const pasted = JSON.parse(`{${stdout.slice(stdout.indexOf('"kit-slim":'))}}`);
    writeFiles(cwd, { "packs/configs.jsonc": { configs: { kit, ...pasted } } });
    await expectExit(0, ["run", "kit-slim"], { cwd });
    const { passed, usd } = readJson(cwd, "runs/kit-slim-r1/score.json");
    assert.deepEqual([passed, usd], [true, 2.5]);
  });
});
