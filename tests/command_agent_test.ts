import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { expectExit, readJson } from "./support/flowbench.ts";
import { assertDollars } from "./support/scripted_model.ts";
import { SOLUTION, tinyBench } from "./support/tiny_bench.ts";

/**
 * A bench whose config `own` runs this shell script as the worker, and as a PO that answers one
 * question.
 */
function benchWith(worker: string, config: object = {}): string {
  const script = `#!/bin/sh
prompt=$(cat)
if [ "$FLOWBENCH_ROLE" = po ]; then
  case "\${prompt##*<developer-message>}" in
    *"Which name?"*) echo '{"kind": "question", "reply": "A stranger."}' ;;
    *) echo '{"kind": "done"}' ;;
  esac
  exit
fi
solve() { printf %s '${SOLUTION}' > src/greet.mjs; }
${worker}
`;
  return tinyBench({
    "agents/own.sh": script,
    "packs/configs.jsonc": {
      configs: { bare: {}, own: { agent: "command", command: ["agents/own.sh"], ...config } },
    },
  });
}

describe('the agent "command"', () => {
  it("is told the conversation so far if it names no session, and costs null if it reports no usage", async () => {
    const cwd = benchWith(`case "$prompt" in
      *"Make greet"*"Which name?"*"A stranger."*) solve; echo Done. ;;
      *) echo "Which name?" ;;
    esac`);
    const score = (await expectExit(0, ["run", "own", "--json"], { cwd })).json();
    assert.deepEqual([score.passed, score.turns, score.usd, score.usd_list, score.usd_po], [
      true,
      2,
      null,
      null,
      null,
    ]);
  });

  it("is resumed by its session, and billed by its usage lines", async () => {
    const cwd = benchWith(
      `if [ "$FLOWBENCH_SESSION $prompt" = "s1 A stranger." ]; then
        solve
        echo '{"type": "usage", "input": 1000000, "subagent": "reviewer"}'
      else
        echo '{"type": "session", "id": "s1"}'
        echo '{"type": "usage", "output": 1000, "usd": 0.25}'
        echo "Which name?"
      fi`,
      {
        command: ["sh", "agents/own.sh"],
        model: "claude-sonnet-5-5",
        roles: { reviewer: "review" },
      },
    );
    const score = (await expectExit(0, ["run", "own", "--json"], { cwd })).json();
    assert.equal(score.passed, true);
    assertDollars(score.usd, 2.25);
    assertDollars(score.usd_list, 2.01);
    const { stages } = readJson(cwd, "runs/own-r1/stages.json");
    assertDollars(stages.find(({ stage }) => stage === "review [subagent]").usd, 2);
  });

  it("is held to the rules on the kinds of call that it reports, and to no others", async () => {
    const conformance = { rules: { tested: [{ some: "tests" }], planned: [{ some: "skill" }] } };
    const cwd = benchWith(`solve; echo '{"type": "tool", "kind": "shell", "target": "ls"}'`, {
      conformance,
    });
    const score = (await expectExit(0, ["run", "own", "--json"], { cwd })).json();
    assert.deepEqual(score.conformance.map(({ result }) => result), ["broken", "not_observable"]);
  });

  it("gets no score for a crash or a provider's error", async () => {
    const crashed =
      (await expectExit(1, ["run", "own", "--json"], { cwd: benchWith("echo oops >&2; exit 7") }))
        .json();
    assert.match(`${crashed.status}: ${crashed.cause}`, /^invalid: .*exit 7.*oops/);
    const cwd = benchWith(
      `echo '{"type": "error", "status": 429, "message": "slow down"}'; exit 1`,
    );
    assert.equal(
      (await expectExit(3, ["run", "own", "--json"], { cwd })).json().end_reason,
      "provider_error",
    );
  });

  it("is stopped under a budget when it reports no usage", async () => {
    const cwd = benchWith("solve", { model: "claude-sonnet-5-5" });
    const score = (await expectExit(3, ["run", "own", "--run-budget", "1", "--json"], { cwd }))
      .json();
    assert.match(score.cause, /a budget cannot be kept/);
  });

  it("is never started by a rehearsal", async () => {
    const score =
      (await expectExit(0, ["run", "own", "--rehearse", "--json"], { cwd: benchWith("exit 1") }))
        .json();
    assert.deepEqual([score.passed, score.rehearsal], [true, true]);
  });

  it("is refused before a run when there is nothing to start, or another agent would be", async () => {
    const cwd = benchWith("");
    assert.match(
      (await expectExit(2, ["run", "bare", "--agent", "command"], { cwd })).stderr,
      /--command PATH/,
    );
    Deno.chmodSync(join(cwd, "agents/own.sh"), 0o644);
    assert.match(
      (await expectExit(3, ["run", "own"], { cwd })).stderr,
      /agents\/own.sh is not an executable/,
    );
    const unused = await expectExit(2, ["run", "own"], { cwd: benchWith("", { agent: "claude" }) });
    assert.match(unused.stderr, /"command", which means nothing to claude/);
  });
});

describe('the agent "acp"', () => {
  const run = (config, code, ...flags) =>
    expectExit(code, ["run", "own", "--json", ...flags], {
      cwd: benchWith("", { agent: "acp", ...config }),
    });

  it("is rehearsed by a stand-in, since the command could spend", async () => {
    const score = (await run({ model: "gpt-6.1-sol", effort: "low" }, 0, "--rehearse")).json();
    assert.deepEqual([score.passed, score.turns, score.meter, score.usd > 0], [
      true,
      2,
      "agrees",
      true,
    ]);
  });

  it("voids a run whose effort the agent does not offer", async () => {
    const { cause } = (await run({ effort: "vast" }, 1, "--rehearse")).json();
    assert.match(cause, /no thought_level "vast". It offers: low/);
  });

  it("says what a command printed that does not speak the protocol", async () => {
    const command = ["sh", "-c", "echo hello; echo unknown flag >&2; exit 2"];
    assert.match((await run({ command }, 1)).json().cause, /exit 2 and no answer: unknown flag/);
  });

  it("does not run without the meter", async () => {
    assert.match((await run({}, 3, "--no-meter")).stderr, /only the meter knows/);
  });
});
