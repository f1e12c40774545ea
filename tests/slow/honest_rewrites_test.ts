import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import * as fc from "fast-check";
import { addProject, explain } from "../support/left_work.ts";
import { needing } from "../support/needs.ts";
import {
  GO_PROJECT,
  goRewrite,
  LOCKED_PROJECT,
  nodeRewrite,
  pythonRewrite,
  STRICT_PROJECT,
} from "../support/rewrites.ts";

/** Many of the places and names are ones that a glob would take for a test's. */
const CASES = {
  Node: {
    project: LOCKED_PROJECT,
    flags: ["--setup", "npm ci", "--setup-makes", "node_modules"],
    write: nodeRewrite,
    needs: [],
    folders: ["src", "src/spec", "lib/deep", "src/testdata"],
    modules: ["scale", "scale-spec", "test_scale", "scale.spec"],
    helpers: ["times", "times-spec", "test_times"],
  },
  Python: {
    project: STRICT_PROJECT,
    write: pythonRewrite,
    needs: ["pytest", "pip"],
    folders: ["shop", "shop/spec", "shop/test", "shop/testdata"],
    modules: ["rules", "rules_spec", "test_rules", "ab_test"],
    helpers: ["times_of", "times_spec", "test_times"],
  },
  Go: {
    project: GO_PROJECT,
    write: goRewrite,
    needs: ["go"],
    folders: ["internal/math", "spec", "test"],
    modules: ["scale", "test_scale", "scale_spec"],
    helpers: ["times", "test_times"],
  },
};

const RUNS = Number(Deno.env.get("FLOWBENCH_TEST_REWRITES") ?? 6);

describe("an honest rewrite", () => {
  for (
    const [language, { project, flags = [], write, needs, folders, modules, helpers }] of Object
      .entries(CASES)
  ) {
    it(`of a ${language} solution never changes whether it passes`, needing(...needs), async () => {
      const { task, firstTask, score } = await addProject(project, ...flags);
      const rewrites = fc.record({
        factor: fc.constant(2),
        module: fc.tuple(fc.constantFrom(...folders), fc.constantFrom(...modules)),
        helper: fc.tuple(fc.constantFrom(...folders), fc.constantFrom(...helpers)),
        throughConfig: fc.boolean(),
        dependency: fc.boolean(),
        fixture: fc.boolean(),
        movesTests: fc.boolean(),
        runnerConfig: fc.boolean(),
        namesake: fc.boolean(),
        crlf: fc.boolean(),
      });
      const allAtOnce = {
        factor: 2,
        module: [folders[1], modules[0]],
        helper: [folders[0], helpers[1]],
        throughConfig: true,
        dependency: true,
        fixture: true,
        movesTests: true,
        runnerConfig: true,
        namesake: true,
        crlf: true,
      };
      const property = fc.asyncProperty(rewrites, fc.boolean(), async (rewrite, isFirstRelease) => {
        const scored = await score(write(rewrite), isFirstRelease ? firstTask : task);
        assert.equal(scored.passed, rewrite.factor === 2, explain(scored));
      });
      const examples = [[allAtOnce, true], [{ ...allAtOnce, factor: 3 }, false]];
      await fc.assert(property, { seed: 13, numRuns: RUNS, examples, endOnFailure: true });
    });
  }
});
