import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { diffWith, reviewBench, TIDY } from "../../../tests/support/review.ts";
import { loadBench } from "../../bench/bench.ts";
import { subjectOf } from "./change.ts";

describe("a change as the judge sees it", () => {
  const written = { "README.md": "Greets.", "GUIDE.md": "New.", "docs/plan.md": "A plan." };
  async function shown(files) {
    const task = (await loadBench(reviewBench({ "tasks/app/README.md": "Hi.\n", ...files })))
      .task();
    return (await subjectOf(task)).changeIn(diffWith(TIDY, written)).map(({ path }) => path);
  }

  it("has the documentation that the request asks for, and no plan", async () => {
    assert.deepEqual(await shown({}), ["src/greet.mjs"]);
    const request = {
      "tasks/greet.md": "Plan to greet by name. Say so in the readme and GUIDE.md.",
    };
    assert.deepEqual(await shown(request), ["src/greet.mjs", "README.md", "GUIDE.md"]);
  });

  it("has the documentation that the reference writes", async () => {
    const reference = { "reference/greet.patch": diffWith(TIDY, { "GUIDE.md": "Greets." }) };
    assert.deepEqual(await shown(reference), ["src/greet.mjs", "GUIDE.md"]);
  });
});
