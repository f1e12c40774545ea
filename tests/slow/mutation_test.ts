import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import type { ModelReply } from "../../lib/agents/dialect.ts";
import { expectExit, readJson } from "../support/flowbench.ts";
import { scriptedModel, write } from "../support/scripted_model.ts";
import { SOLUTION, SOLVE, TINY_TASK, tinyBench } from "../support/tiny_bench.ts";
import type { CodeFinding } from "../../lib/metrics/finding.ts";

const RUN = "runs/bare-r1";
const UNTOUCHED = "export const double = (n) => n * 2;\n";

function testing(body: string): ModelReply {
  const head =
    'import assert from "node:assert";\nimport test from "node:test";\nimport { greet } from "../src/greet.mjs";';
  return write("test/greet.test.mjs", `${head}\ntest("says hello", () => { ${body} });\n`);
}

async function mutate(worker: ModelReply[], more: Record<string, unknown> = {}) {
  const cwd = tinyBench(more);
  await using model = await scriptedModel({ worker });
  await expectExit(0, ["run", "bare"], { cwd, model });
  const stored = () => readJson(join(cwd, RUN), "score.json").trust.mutation;
  assert.equal(stored(), null);
  await expectExit(0, ["finalize", RUN, "--mutation"], { cwd });
  return { cwd, stored };
}

// The solution's one line takes six bugs: an empty function, an empty template, three in `||`, and
// an empty "stranger".
describe("finalize --mutation", () => {
  it("gives thorough tests every bug, seeds only changed lines, and keeps the result", async () => {
    const tests = testing(
      'assert.equal(greet("Ada"), "Hello, Ada!"); assert.equal(greet(""), "Hello, stranger!");',
    );
    const { cwd, stored } = await mutate([write("src/greet.mjs", UNTOUCHED + SOLUTION), tests], {
      "tasks/app/src/greet.mjs": `${UNTOUCHED}export const greet = () => "Hello!";\n`,
    });
    const expected = { killed: 6, total: 6, score: 1, complete: true, seeded: 6, survivors: [] };
    assert.deepEqual(stored(), expected);
    await expectExit(0, ["finalize", RUN], { cwd });
    assert.deepEqual(stored(), expected);
  });

  it("shows what a worker with no new test misses, whatever it tells Stryker", async () => {
    const config = write("stryker.conf.json", '{ "mutate": [] }');
    const { stored } = await mutate([
      write("src/greet.mjs", `// Stryker disable all\n${SOLUTION}`),
      config,
    ]);
    const { killed, total, survivors } = stored();
    assert.deepEqual([killed, total], [2, 6]);
    assert.deepEqual(
      survivors.map(({ file, line }: CodeFinding) => `${file}:${line}`),
      Array(4).fill("src/greet.mjs:2"),
    );
  });

  it("gives no score to a suite that is red anyway", async () => {
    const { stored } = await mutate([SOLVE, testing("assert.equal(greet(), 0);")]);
    assert.deepEqual([stored().score, stored().problem], [
      null,
      "the suite is not green without a bug",
    ]);
  });

  it("stops at the task's time limit, and says that it did", async () => {
    const { stored } = await mutate([SOLVE], {
      "tasks/greet.jsonc": { ...TINY_TASK, trust: { mutationSeconds: 0.001 } },
    });
    assert.deepEqual([stored().total, stored().seeded, stored().complete, stored().score], [
      0,
      6,
      false,
      null,
    ]);
  });
});
