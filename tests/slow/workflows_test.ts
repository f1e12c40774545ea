import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { expectExit, readJson, scratch } from "../support/flowbench.ts";
import {
  gitSource,
  npmTarball,
  rulesThat,
  shipped,
  skills,
  standIn,
  workflowBench,
} from "../support/stand_in_packs.ts";
import { writeFiles } from "../support/tiny_bench.ts";

/**
 * An installer that takes only the documented arguments, and copies its templates into the project.
 */
function installer(args: string): string {
  return `#!/bin/sh\n[ "$*" = "${args}" ] || exit 2\ncp -R "$PACK/templates/." .\n`;
}

async function rehearse(config, bench) {
  const score = (await expectExit(0, ["run", config, "--rehearse", "--json"], bench)).json();
  const run = join(bench.cwd, `rehearsal/runs/${config}-r1`);
  assert.deepEqual([score.passed, score.workflow.unresolved_skills, score.workflow.denials], [
    true,
    [],
    0,
  ]);
  assert.deepEqual(Object.values(score.workflow.packs_fired), [true]);
  const phases = Object.fromEntries(
    readJson(run, "stages.json").stages.map(({ stage, phase }) => [stage, phase]),
  );
  return { score, phases, changed: Deno.readTextFileSync(join(run, "numstat.txt")) };
}

describe("a shipped workflow", () => {
  for (const wiring of ["project", "plugin"]) {
    it(`spd, under ${wiring} wiring, keeps its rules and bills its subagent apart`, async () => {
      const bench = await workflowBench({}, {
        wired: { extends: "spd", wiring: { superpowers: wiring } },
      });
      const { score, phases } = await rehearse("wired", bench);
      assert.deepEqual(Object.keys(score.workflow.skills_by_stage), [
        "/brainstorming",
        "/writing-plans",
        "/executing-plans",
      ]);
      assert.equal(phases["test-driven-development [subagent]"], "execution");
      assert.deepEqual([rulesThat("held", score).length, rulesThat("not_observable", score)], [5, [
        "a fresh subagent for each task",
        "a reviewer after each implementer",
      ]]);
    });
  }

  it("openspec, from npm, proposes and archives a change with its own program", async () => {
    const { phases, changed } = await rehearse("openspec", { cwd: (await workflowBench()).cwd });
    assert.deepEqual(phases, {
      "opsx:propose": "writing-plans",
      "opsx:apply": "execution",
      "opsx:archive": "finishing",
    });
    assert.match(changed, /openspec\/changes\/archive\/[\d-]+requested/);
    assert.doesNotMatch(changed, /config.yaml/);
  });

  it("spec-kit, on a stand-in, builds its program once and installs from it", async () => {
    const commands = shipped("packs/configs.jsonc").configs["spec-kit"].flow.map(({ command }) =>
      command
    );
    const source = await gitSource({
      specify: installer(
        "init --here --force --non-interactive --integration claude --ignore-agent-tools",
      ),
      ...skills("templates/.claude/skills", commands),
      "templates/.specify/.gitignore": "feature.json\n",
      "templates/.specify/memory/constitution.md": "",
    });
    const bench = await workflowBench(standIn("spec-kit", { source }));
    const uv = '#!/bin/sh\n[ "$1 $2" = "tool install" ] && cp "$5/specify" "$UV_TOOL_BIN_DIR/"\n';
    bench.env.PATH = `${writeFiles(scratch("bin"), { uv })}:${Deno.env.get("PATH")}`;
    const { phases, changed } = await rehearse("spec-kit", bench);
    assert.deepEqual(Object.values(phases), [
      "orientation",
      "brainstorming",
      "writing-plans",
      "writing-plans",
      "execution",
    ]);
    assert.deepEqual(changed.match(/\S+$/gm), [
      "specs/001-change/spec.md",
      "specs/001-change/tasks.md",
      "src/greet.mjs",
    ]);
    assert.doesNotMatch(
      (await expectExit(0, ["prep", "spec-kit", scratch()], bench)).stderr,
      /Installing|Fetching/,
    );
  });

  it("add, on a stand-in, installs its one skill", async () => {
    const bench = await workflowBench();
    const tarball = await npmTarball({
      name: "@pilotspace/add",
      version: "4.0.0",
      bin: { add: "bin/cli" },
    }, {
      "bin/cli": installer("init"),
      ...skills("templates/.claude/skills", ["add"]),
    });
    await expectExit(0, ["packs", "fetch", "add", "--from", tarball], bench);
    assert.deepEqual((await rehearse("add", bench)).phases, { add: "execution" });
  });
});
