import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { listRuns } from "../../lib/store/out_folder.ts";
import { exists } from "../../lib/system/files.ts";
import { expectExit, readJson, start, until } from "../support/flowbench.ts";
import { grepTasks } from "../support/more_tasks.ts";
import { needing } from "../support/needs.ts";
import { fingerprint } from "../support/repos.ts";
import { act, scriptedModel, shell } from "../support/scripted_model.ts";
import { SOLUTION, SOLVE, tinyBench } from "../support/tiny_bench.ts";

const SKILL = "packs/kit/skills/review/SKILL.md";
const page = (text) => `---\nname: review\ndescription: Reviews.\n---\n${text}\n`;

/** It costs $1, less what its instructions and its skill tell it. The oldest two tasks are open. */
const WORKER = `prompt=$(cat)
line() { echo '{"type": "'$1'", '$2'}'; }
if [ "$FLOWBENCH_ROLE" = po ]; then echo '{"kind": "done"}'; line usage '"usd": 0'; exit; fi
if [ -f summary.md ]; then
  edit() { mkdir -p "$(dirname edits/$1/$2)"; { cat config/$2; echo "$3"; } > edits/$1/$2; echo "Why $1." > edits/$1/reason.txt; }
  edit lean ${SKILL} 'Hand the reviewer a file.'
  edit narrow instructions.md 'Mind the old tasks.'
  edit hasty instructions.md 'Skip the tests.'
  edit answer instructions.md '${SOLUTION.trim()}'
  edit script packs/kit/run.sh 'exit'
  line usage '"usd": 3'; exit
fi
says() { cat AGENTS.md .agents/skills/review/SKILL.md | grep -q "$1"; }
usd=1
says 'a file' && usd=0.7
says 'old tasks' && case "$prompt" in *greet[3-6]*) ;; *) usd=0.5 ;; esac
says 'Skip the' && usd=0.4
printf %s '${SOLUTION}' > src/greet.mjs
line usage '"usd": 0.1'; line tool '"kind": "skill", "target": "review"'
line usage '"usd": '$(awk "BEGIN { print $usd - 0.1 }"); line tool '"kind": "edit", "target": "src/greet.mjs"'
says 'Skip the' || line tool '"kind": "shell", "target": "npm test"'`;

function benchWith(kit, tasks = 6) {
  return tinyBench({
    ...grepTasks(tasks),
    [SKILL]: page("Review it all."),
    "packs/kit.jsonc": { source: { folder: "packs/kit" }, wiring: "plugin" },
    "packs/team.md": "Be kind.\n",
    "packs/configs.jsonc": {
      configs: { kit: { packs: ["kit"], instructions: "packs/team.md", ...kit } },
    },
  });
}

const SCRIPTED = { agent: "command", command: ["sh", "-c", WORKER], model: "claude-sonnet-5" };
const shortName = ({ name }) => name.replace(/^kit-(e\d-)?/, "");

describe("improve", () => {
  it("recommends the edit that truly saves, turns the others down, and resumes after any stop", async () => {
    const cwd = benchWith(SCRIPTED);
    const own = () => ["packs", "tasks"].map((folder) => fingerprint(join(cwd, folder)));
    const before = own();
    const improve = (
      budget,
      ...more
    ) => ["improve", "kit", "--gap=50%", "--seed=1", `--budget=${budget}`, ...more];
    const short = (await expectExit(0, improve(12, "--json"), { cwd })).json();
    assert.deepEqual([short.finished, short.recommended, short.usd <= 12], [false, null, true]);
    assert.deepEqual(short.holdout, ["greet3", "greet4", "greet5", "greet6"]);

    const { pid, outcome } = await start(improve(200), { cwd });
    await until(() => listRuns(join(cwd, "improve/kit")).length > 2, 300);
    Deno.kill(pid, "SIGKILL");
    await outcome;

    const result = (await expectExit(0, improve(200, "--json", "--write=better"), { cwd })).json();
    const fates = result.candidates.map((
      one,
    ) => [shortName(one), one.verdict ?? one.dropped?.split(":")[0]]);
    assert.deepEqual(Object.fromEntries(fates), {
      "answer": "it holds the answer to greet",
      "hasty": 'it breaks the rule "run the tests"',
      "lean": "cheaper",
      "narrow": "no-saving",
      "script": "it changes packs/kit/run.sh, which is no text of the config",
      "no-review": undefined,
    });
    assert.equal(shortName(result.recommended), "lean");
    assert.equal(result.recommended.bill_ratio.toFixed(2), "0.70");
    assert.deepEqual([result.usd_proposer, result.holdout_uses], [3, 2]);
    const { registered } = readJson(cwd, "improve/kit/decide.json");
    assert.deepEqual(registered.map(({ earlier_tests, tasks }) => [earlier_tests, tasks]), [[
      0,
      short.holdout,
    ], [1, short.holdout]]);
    const ranOnOpen = listRuns(join(cwd, "improve/kit/open")).map((run) =>
      readJson(run, "meta.json")
    );
    assert.ok(
      ranOnOpen.every(({ task, config }) =>
        !short.holdout.includes(task) && !/answer|script/.test(config)
      ),
    );
    assert.deepEqual(own(), before);
    assert.equal(
      Deno.readTextFileSync(join(cwd, "better", SKILL)),
      page("Review it all.\nHand the reviewer a file."),
    );

    const { stdout } = await expectExit(0, improve(200), { cwd });
    assert.match(
      stdout,
      /^\+Hand the reviewer a file\.$[^]*Why lean[^]*30% lower[^]*\$0\.30 in editing code/m,
    );
    assert.ok(stdout.includes(`The search cost $${result.usd.toFixed(2)},`), stdout);

    const again = await expectExit(0, improve(200, "--tag=again", "--forecast"), { cwd });
    assert.match(again.stdout, /have tested 2 finalists so far/);
    const gain = await expectExit(2, improve(200, "--goal=better"), { cwd });
    assert.match(gain.stderr, /kit fails 0% of its runs/);
  });

  it("forecasts as many pairs for a gain as decide does", async () => {
    const args = ["improve", "kit", "--budget=100", "--goal=better", "--forecast", "--json"];
    const { forecast } = (await expectExit(0, args, { cwd: benchWith(SCRIPTED) })).json();
    assert.equal(forecast.holdout_runs.ample, 2 * 178);
  });

  it("refuses too few tasks before it spends", async () => {
    const cwd = benchWith(SCRIPTED, 5);
    const { stderr } = await expectExit(2, ["improve", "kit", "--budget=100"], { cwd });
    assert.match(stderr, /too few tasks to hold any out/);
    assert.ok(!exists(join(cwd, "improve")));
  });

  it(
    "shows the real CLI the open tasks' runs and nothing else, and drops an edit that does not load",
    needing("sandbox"),
    async () => {
      const cwd = benchWith({ wiring: { kit: "project" } });
      const look =
        `find . -type f -not -path './.git/*' -exec cat {} +; cat ${cwd}/tasks/greet6.md ${cwd}/hidden/greet/*`;
      const broken = act(
        { do: "write", path: "edits/broken/reason.txt", content: "Why not.\n" },
        { do: "write", path: `edits/broken/${SKILL}`, content: "---\nname: [\n---\n" },
      );
      const proposer = [shell(look), broken];
      await using model = await scriptedModel({
        worker: [{ ...SOLVE, tokens: { input: 500_000 } }],
        intercept: ({ forPo, first }) =>
          !forPo && first.includes("summary.md")
            ? proposer.shift() ?? { text: "Done." }
            : undefined,
      });
      const args = ["improve", "kit", "--budget=6.5", "--json"];
      const { candidates } = (await expectExit(0, args, { cwd, model })).json();

      const { last: seen } =
        model.exchanges.find(({ request }) => request.last.includes("This run passed")).request;
      for (
        const text of [
          "Be kind.",
          "Review it all.",
          "use the name (greet2)",
          "Write src/greet.mjs",
          "claude-haiku-5-5",
          "editing code",
          "skill:review",
        ]
      ) {
        assert.ok(seen.includes(text), text);
      }
      assert.doesNotMatch(seen, /\(greet[3-6]\)|a stranger|Stay polite|canary/);
      assert.match(candidates[0].dropped, /no longer loads/);
    },
  );
});
