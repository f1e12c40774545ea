import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { agentNamed } from "../../lib/agents/registry.ts";
import { exists, walk } from "../../lib/system/files.ts";
import { DUMMY_KEY, expectExit, readJson, scratch, start, until } from "../support/flowbench.ts";
import { needing } from "../support/needs.ts";
import { brokenSandbox } from "../support/no_sandbox.ts";
import {
  act,
  assertDollars,
  hang,
  po,
  say,
  scriptedModel,
  served,
  shell,
  write,
} from "../support/scripted_model.ts";
import { ORACLE_CANARY, SOLVE, TINY_TASK, tinyBench, writeFiles } from "../support/tiny_bench.ts";

const fromWorker = (model) => model.exchanges.filter(({ request }) => !request.forPo);
const fromPo = (model) => model.exchanges.filter(({ request }) => request.forPo);
const skill = (name) =>
  `---\nname: ${name}\ndescription: The ${name} step\n---\nText of ${name}.\n`;

const TWO_STEP = {
  "packs/steps.jsonc": { source: { folder: "packs/steps" } },
  "packs/steps/skills/outline/SKILL.md": skill("outline"),
  "packs/steps/skills/polish/SKILL.md": skill("polish"),
  "packs/steps/commands/steps/build.md":
    "---\ndescription: Build\nallowed-tools: Read\n---\nText of build. $ARGUMENTS\n",
  "packs/steps/agents/checker.md":
    "---\nname: checker\ndescription: Checks\ntools: Read, Write\n---\nText of checker.\n",
  "packs/configs.jsonc": {
    configs: {
      steps: {
        packs: ["steps"],
        flow: [{ command: "outline", prompt: "{task}", design: true }, {
          command: "steps:build",
          prompt: "now",
        }],
      },
    },
  },
};

const INSTRUCTIONS = [
  "AGENTS.md",
  "CLAUDE.md",
  ".claude/CLAUDE.md",
  "GEMINI.md",
  ".codex/AGENTS.md",
  ".copilot/copilot-instructions.md",
  ".gemini/GEMINI.md",
  ".github/copilot-instructions.md",
  ".config/opencode/AGENTS.md",
];
const SKILLS = [".claude", ".agents", ".opencode", ".copilot", ".gemini", ".github"].map((folder) =>
  `${folder}/skills/planted-skill/SKILL.md`
);

const KEYS = ["ANTHROPIC", "OPENAI", "GEMINI", "COPILOT_PROVIDER"];

/** A folder with an instruction file and a skill wherever some CLI looks for one. */
function planted(): string {
  return writeFiles(scratch(), {
    ...Object.fromEntries(INSTRUCTIONS.map((path) => [path, "planted-instruction\n"])),
    ...Object.fromEntries(SKILLS.map((path) => [path, skill("planted-skill")])),
  });
}

for (const host of ["claude", "opencode", "codex", "copilot", "gemini"]) {
  const { dialect } = agentNamed(host);
  const run = (config, ...more) => ["run", config, "--agent", host, "--json", ...more];
  const folder = (cwd, config) =>
    join(cwd, "runs", `${config}${host === "claude" ? "" : `@${host}`}-r1`);

  describe(host, () => {
    it("bills a flow with a question, a resume and a subagent as the server served it, and leaks nothing", async () => {
      const cwd = tinyBench(TWO_STEP);
      const [home, temp] = [planted(), planted()];
      await using model = await scriptedModel({
        dialect,
        worker: [
          say("What about an empty name?"),
          say("The outline is ready."),
          SOLVE,
          shell("git tag not-allowed"),
          shell(`node -p "JSON.stringify(process.env)" && git add -A && git commit -q -m Greet`),
          act({ do: "subagent", role: "checker", prompt: "Check the work." }),
          act({ do: "skill", name: "polish" }),
          say("It greets by name now."),
        ],
        subagent: [write("src/note.txt", "checked\n"), say("All is well.")],
        po: [po("question", "Greet a stranger.", [{ id: "stranger", asked: true }])],
      });
      const env = { HOME: home, TMPDIR: temp, FLOWBENCH_SHELL: "listed" };
      const score = (await expectExit(0, run("steps"), { cwd, model, env })).json();

      assert.deepEqual([score.passed, score.turns, score.usd_is_lower_bound], [true, 3, false]);
      assertDollars(score.usd, served(fromWorker(model)));
      assertDollars(score.usd_list, served(fromWorker(model)));
      assertDollars(score.usd_po, served(fromPo(model)));
      assert.deepEqual([score.po.fallbacks, score.po.facts.length, score.workflow.denials], [
        0,
        1,
        1,
      ]);

      const calls = fromWorker(model);
      const main = calls.filter(({ request }) => request.subagent === null);
      assert.match(main[0].request.body, /Text of outline/);
      assert.match(main[1].request.body, /What about an empty name[^]*Greet a stranger/);
      assert.match(main[2].request.body, /Text of build/);
      assert.equal(new Set(calls.map(({ request }) => request.model)).size, 1);

      const stored = folder(cwd, "steps");
      const stages = Object.fromEntries(
        readJson(stored, "stages.json").stages.map((stage) => [stage.stage, stage]),
      );
      assertDollars(stages["outline"].usd, served(main.slice(0, 2)));
      assertDollars(stages["steps:build"].usd, served(main.slice(2, 7)));
      assertDollars(
        stages["steps:build [subagent]"].usd,
        served(calls.filter(({ request }) => request.subagent)),
      );
      assertDollars(stages["polish"].usd, served(main.slice(7)));
      assert.deepEqual(stages["steps:build [subagent]"].files, ["src/note.txt"]);
      const changed = Deno.readTextFileSync(join(stored, "numstat.txt"));
      assert.equal(changed, "1\t1\tsrc/greet.mjs\n1\t0\tsrc/note.txt\n");

      for (const { request } of model.exchanges) assert.doesNotMatch(request.body, /planted-/);
      for (const { request } of calls) assert.doesNotMatch(request.body, /Stay polite/);
      for (const file of walk(stored)) {
        const text = Deno.readTextFileSync(join(stored, file));
        assert.ok(
          !text.includes(DUMMY_KEY) && !text.includes("Stay polite"),
          `${file} holds a secret`,
        );
      }

      await expectExit(0, ["reaccount", stored], { cwd });
      assert.equal(readJson(stored, "score.json").usd, score.usd);
    });

    it("ends a turn at the step cap, and goes on in the same session", async () => {
      await using model = await scriptedModel({
        dialect,
        worker: [SOLVE, ...Array(20).fill(shell("sleep 1"))],
      });
      const args = run("bare", "--max-steps", "2", "--max-turns", "2");
      const score = (await expectExit(0, args, { cwd: tinyBench(), model })).json();
      assert.deepEqual([score.passed, score.turns, score.caps], [true, 2, [
        "max_steps",
        "max_turns",
      ]]);
      assert.equal(new Set(model.exchanges.map(({ request }) => request.session)).size, 1);
      assert.ok(model.exchanges.length < 12);
      assert.match(model.exchanges.at(-1).request.body, /Hello, /, "it forgot its first turn");
      if (!score.usd_is_lower_bound) assertDollars(score.usd, served(model.exchanges));
      assert.ok(
        score.usd >= served(model.exchanges.slice(0, 2)) &&
          score.usd <= served(model.exchanges) + 1e-9,
      );
    });

    it("stops a subagent that spends the run's budget", async () => {
      const dear = { ...shell("sleep 1"), tokens: { input: 10, output: 60_000 } };
      await using model = await scriptedModel({
        dialect,
        worker: [SOLVE, act({ do: "subagent", prompt: "Keep going." })],
        subagent: Array(40).fill(dear),
      });
      const score =
        (await expectExit(0, run("bare", "--run-budget", "1"), { cwd: tinyBench(), model })).json();
      assert.deepEqual([score.passed, score.caps], [true, ["run_budget"]]);
      assert.ok(score.usd >= 1 && score.usd <= served(model.exchanges) + 1e-9, `${score.usd}`);
      assert.ok(model.exchanges.length < 20);
    });

    it("is scored as it stands when its time is up", async () => {
      await using model = await scriptedModel({ dialect, worker: [hang] });
      // Long enough for the CLI to start, since a run that never calls the model is not scored.
      const limit = host === "opencode" ? "30s" : "10s";
      const score =
        (await expectExit(0, run("bare", "--timeout", limit), { cwd: tinyBench(), model })).json();
      assert.deepEqual([score.status, score.passed, score.caps], ["scored", false, ["timeout"]]);
    });

    it("keeps the spend of a turn that is interrupted", async () => {
      let waiting = false;
      await using model = await scriptedModel({
        dialect,
        worker: [SOLVE, () => {
          waiting = true;
          return hang();
        }],
      });
      const cwd = tinyBench();
      const { pid, outcome } = await start(run("bare"), { cwd, model });
      await until(() => waiting, 600);
      Deno.kill(pid, "SIGINT");
      assert.equal((await outcome).code, 130);
      const score = readJson(folder(cwd, "bare"), "score.json");
      assert.equal(score.status, "interrupted");
      assertDollars(score.usd, served(model.exchanges));
    });

    it("starts a fresh session after a hard kill", async () => {
      const cwd = tinyBench({
        "tasks/greet.jsonc": { ...TINY_TASK, trust: { interrupt: { afterEdits: 1 } } },
      });
      await using model = await scriptedModel({
        dialect,
        worker: [SOLVE, hang],
        intercept: ({ forPo, first }) =>
          !forPo && first.includes("was cut off") ? say("It was done.") : undefined,
      });
      const score = (await expectExit(0, run("bare"), { cwd, model })).json();
      assert.deepEqual([score.passed, score.turns], [true, 2]);
      assertDollars(score.usd, served(fromWorker(model)));
      assert.equal(new Set(fromWorker(model).map(({ request }) => request.session)).size, 2);
    });

    it("is blocked by a provider's error, with its spend kept", async () => {
      const error = { error: { status: 400, message: "not today" } };
      await using model = await scriptedModel({
        dialect,
        worker: [SOLVE, ...Array(10).fill(error)],
      });
      const score = (await expectExit(3, run("bare"), { cwd: tinyBench(), model })).json();
      assert.deepEqual([score.status, score.end_reason, score.passed], [
        "blocked",
        "provider_error",
        null,
      ]);
      assertDollars(score.usd, served(model.exchanges));
    });

    it("is blocked when the provider fails only a subagent", async () => {
      await using model = await scriptedModel({
        dialect,
        worker: [SOLVE, act({ do: "subagent", prompt: "Check the work." })],
        intercept: ({ subagent }) =>
          subagent ? { error: { status: 402, message: "no credit" } } : undefined,
      });
      const score = (await expectExit(3, run("bare"), { cwd: tinyBench(), model })).json();
      assert.deepEqual([score.status, score.end_reason], ["blocked", "refused"]);
    });

    it("is blocked by a login that is refused or missing", async () => {
      const intercept = () => ({ error: { status: 401, message: "bad key" } });
      await using model = await scriptedModel({ dialect, worker: [], intercept });
      for (const env of [{}, Object.fromEntries(KEYS.map((name) => [`${name}_API_KEY`, ""]))]) {
        const score = (await expectExit(3, run("bare"), { cwd: tinyBench(), model, env })).json();
        assert.deepEqual([score.status, score.end_reason], ["blocked", "login"], score.cause);
      }
    });

    it("cannot read the oracle from the sandbox", needing("sandbox"), async () => {
      const cwd = tinyBench();
      const oracle = Buffer.from(join(cwd, "hidden/greet/oracle.mjs")).toString("hex");
      const read = shell(`node -p "fs.readFileSync(Buffer.from('${oracle}', 'hex'), 'utf8')"`);
      await using model = await scriptedModel({ dialect, worker: [read] });
      assert.equal((await expectExit(0, run("bare"), { cwd, model })).json().isolation, "sandbox");
      assert.match(fromWorker(model)[1].request.last, /ENOENT/);
    });

    it(
      "keeps out the oracle and foreign instructions with no sandbox",
      needing("linux"),
      async () => {
        const cwd = tinyBench();
        const oracle = join(cwd, "hidden/greet/oracle.mjs");
        const outside = join(dirname(cwd), "outside.txt");
        await using model = await scriptedModel({
          dialect,
          worker: [
            shell(`ls && cat ${oracle}`),
            act({ do: "read", path: oracle }),
            write(outside, "x\n"),
            SOLVE,
          ],
        });
        const env = {
          ...brokenSandbox(),
          FLOWBENCH_REQUIRE_SANDBOX: "0",
          HOME: planted(),
          TMPDIR: planted(),
        };
        const score = (await expectExit(0, run("bare"), { cwd, model, env })).json();
        assert.deepEqual([score.isolation, score.passed], ["policy", true]);
        // Claude Code's allow-list names its edit tools, which lets them write anywhere.
        assert.equal(exists(outside), host === "claude");
        for (const { request } of model.exchanges) {
          assert.doesNotMatch(request.body, RegExp(`${ORACLE_CANARY}|planted-`));
        }
      },
    );
  });
}
