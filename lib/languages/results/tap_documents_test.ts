import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { parseTap } from "./test_report.ts";

describe("TAP from several files", () => {
  const outputs = {
    "with closing plans, as prove prints it":
      "t/a.t ..\nok 1 - a\n1..1\nok\nt/b.t ..\nnot ok 1 - b\n1..1\nResult: FAIL\n",
    "with opening plans": "1..1\nok 1 - a\n  ---\n  ms: 3\n  ...\nok\n1..1\nnot ok 1 - b\n",
    "with version lines": "TAP version 13\n1..1\nok 1 - a\nTAP version 13\nnot ok 1 - b\n1..1\n",
    "after a file that crashed": "ok 1 - a\nSegmentation fault\nnot ok 1 - b\n1..1\n",
    "after a file that was skipped": "1..0 # SKIP no network\nok 1 - a\nnot ok 2 - b\n1..2\n",
  };
  for (const [form, text] of Object.entries(outputs)) {
    it(`is read whole ${form}`, async () => {
      assert.deepEqual((await parseTap(text))?.map(({ name, outcome }) => `${outcome} ${name}`), [
        "passed a",
        "failed b",
      ]);
    });
  }

  it("goes on after a file that stopped short of its plan, which is a failure", async () => {
    const tests = await parseTap(
      "TAP version 13\n1..2\nok 1 - a\nTAP version 13\nnot ok 1 - b\n1..1\n",
    );
    assert.deepEqual(tests?.map(({ name, outcome }) => `${outcome} ${name}`), [
      "passed a",
      "failed b",
      "failed every planned test runs",
    ]);
  });
});
