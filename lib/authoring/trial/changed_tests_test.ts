import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { treesAfter } from "../../../tests/support/repos.ts";
import { isNamedLikeTest } from "../../languages/test_files.ts";
import {
  holdAllNewTests,
  runChangedFiles,
  runHiddenOnBase,
  runHiddenOnReference,
  settledTests,
  standsAlone,
} from "./changed_tests.ts";

/** "a -b" is a run in which a passes and b fails. */
const run = (text) =>
  text.split(" ").filter(Boolean).map((word) => ({
    group: "",
    name: word.replace("-", ""),
    outcome: word.startsWith("-") ? "failed" : "passed",
  }));
const settled = (after, before, changed) =>
  settledTests({ after: run(after), before: run(before), changed: run(changed) });

describe("the tests outside the changed files", () => {
  it("are settled if they fare the same on both sides", () => {
    assert.deepEqual(settled("old -wish new", "old -wish gone", "new"), run("old -wish"));
  });

  it("must run again if anything differs", () => {
    const doubts = {
      "an old test turns green": ["old new", "-old", "new"],
      "an old test has a random name": ["old1 new", "old2", "new"],
      "a test fares differently alone": ["old new more", "old", "-new more"],
      "a namesake lies in another file": ["same same", "same", "same"],
      "the runner takes no files": ["old new", "old", ""],
    };
    for (const [doubt, runs] of Object.entries(doubts)) assert.equal(settled(...runs), null, doubt);
  });

  it("may be swayed by a helper, a fixture or a config", () => {
    const reported = [{ group: "tests.slugs", name: "test_a", outcome: "passed" }];
    const files = ["a.test.js", "slugs.py", "helpers.py", "conftest.py", "test_data.json"];
    assert.deepEqual(files.filter((name) => standsAlone(`tests/${name}`, reported)), [
      "a.test.js",
      "slugs.py",
    ]);
  });
});

const result = (file, name, outcome = "passed") => ({ file, group: "", name, outcome });
const TEST = 'test("it", () => {});\n';

/** The steps on a change, and each experiment that they ask for. `reports` answers them in turn. */
async function stepsOn(before, after, ...reports) {
  const [base, solved] = await treesAfter(before, after);
  const change = { trees: { base, result: solved }, written: Object.keys(after), deleted: [] };
  const toolchain = { test: { command: "jest", format: "jest" } };
  const asked = [];
  const run = ({ side, command = "all" }) => {
    asked.push(`${side}: ${command}`);
    return Promise.resolve(reports.shift() ?? []);
  };
  const check = async (experiment) => ({ tests: await run(experiment) });
  return { asked, trial: { change, toolchain, isGiven: isNamedLikeTest }, lab: { run, check } };
}

describe("the hidden tests of a change", () => {
  const [added, other] = [result("a.test.js", "adds"), result("b.test.js", "stays")];
  const seen = { after: [added, other], before: [other], changed: [added] };
  const ALONE = 'jest "$WORK"/a.test.js';

  async function runBothSides(context) {
    const changed = await runChangedFiles(context);
    const { settled } = await runHiddenOnReference({ ...seen, changed: changed.tests }, context);
    return await runHiddenOnBase({ changed, settled }, context);
  }

  it("run only in the changed files, where the other tests are settled", async () => {
    const failing = { ...added, outcome: "failed" };
    const context = await stepsOn({}, { "a.test.js": TEST, "a.js": "" }, [added], [failing]);
    assert.deepEqual(await runBothSides(context), [failing, other]);
    assert.deepEqual(context.asked, [`reference: ${ALONE}`, `base: ${ALONE}`]);
  });

  it("all run on the base if the change edits a helper, which may sway any test", async () => {
    const context = await stepsOn({}, { "a.test.js": TEST, "test/helper.js": "" }, [added]);
    await runBothSides(context);
    assert.deepEqual(context.asked, [`reference: ${ALONE}`, "base: all"]);
  });

  it("all run on both sides if the changed files fare otherwise alone", async () => {
    const context = await stepsOn({}, { "a.test.js": TEST }, [{ ...added, outcome: "failed" }]);
    await runBothSides(context);
    assert.deepEqual(context.asked.slice(1), ["reference: all", "base: all"]);
  });

  it("run twice on the reference if their inline tests are not the suite's", async () => {
    const source = (body) => ({ "src/a.rs": `#[cfg(test)]\nmod tests {\n  ${body}\n}\n` });
    const context = await stepsOn(source(""), source("#[test] fn a() {}"), [other], [other]);
    const { runs } = await runHiddenOnReference(seen, context);
    assert.deepEqual(runs, [[other], [other]]);
  });
});

describe("the changed test files", () => {
  const willDo = async (after, report = [result("a.test.js", "adds")]) => {
    const context = await stepsOn({}, after, report);
    return await holdAllNewTests(await runChangedFiles(context), context);
  };

  it("stand for the suite, with the fixtures that they name", async () => {
    const files = { "a.test.js": `${TEST}read("cart.json");`, "test/cart.json": "{}" };
    assert.equal(await willDo(files), true);
  });

  it("do not if a fixture may be another test's case, or if they do not run alone", async () => {
    assert.equal(await willDo({ "a.test.js": TEST, "test/cases/cart.json": "{}" }), false);
    assert.equal(await willDo({ "a.test.js": TEST }, []), false);
  });
});
