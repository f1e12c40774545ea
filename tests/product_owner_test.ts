import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { loadBench } from "../lib/bench/bench.ts";
import { ownPath } from "../lib/bench/embedded.ts";
import { distinct } from "../lib/system/collections.ts";
import { expectExit, readJson } from "./support/flowbench.ts";
import { po, say, scriptedModel, write } from "./support/scripted_model.ts";
import { SOLVE, tinyBench } from "./support/tiny_bench.ts";

describe("the PO", () => {
  it("reads the spec that it is asked to review, remembers, and is a condition", async () => {
    const cwd = tinyBench();
    const spec = "With no name, it greets nobody.\n\n```js\nconst planned = 1;\n```\n";
    await using model = await scriptedModel({
      worker: [
        say("Shall it stay polite?"),
        write("docs/specs/design.md", spec),
        say("Please review `docs/specs/design.md`, and src/greet.mjs."),
        SOLVE,
        say("It is finished."),
      ],
      po: [
        po("question", "Always, please. Use \uFF20scope/tone.", [{ id: "tone", asked: true }]),
        po("question", "No: with no name, greet a stranger.", [{ id: "stranger", asked: true }]),
      ],
    });
    await expectExit(0, ["run", "bare"], { cwd, model });

    const [, review, last] = model.exchanges.map(({ request }) => request)
      .filter(({ forPo }) => forPo).map(({ first }) => first);
    assert.match(review, /stay polite\?[^]*Always, please\.[^]*it greets nobody/);
    assert.doesNotMatch(review, /const planned|export const greet/);
    assert.doesNotMatch(last, /greets nobody/);
    const stored = (file) => readJson(cwd, "runs/bare-r1", file);
    assert.match(stored("po-01.json").reply, /Use @scope\/tone/);
    assert.deepEqual(stored("po-02.json").documents, ["docs/specs/design.md"]);
    assert.deepEqual(stored("score.json").po.facts.map(({ id }) => id), ["tone", "stranger"]);
    const { po_method, caps } = stored("meta.json").conditions;
    assert.deepEqual([po_method, caps.max_turns], [2, 50]);
  });

  it("keeps the cap of 12 turns on every built-in task", async () => {
    const bench = await loadBench(ownPath());
    assert.deepEqual(distinct(bench.taskNames.map((name) => bench.task(name).caps.maxTurns)), [12]);
  });
});
