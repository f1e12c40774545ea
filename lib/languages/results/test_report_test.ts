import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { passChecker, testId } from "./test_identity.ts";
import { parseTap, readResults } from "./test_report.ts";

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

async function read(
  format: "junit" | "tap" | "jest",
  text: string,
  code = 1,
): Promise<string[] | undefined> {
  const given = format === "tap" ? { report: null, stdout: text } : { report: text, stdout: "" };
  return (await readResults(format, { ...given, code, work: "/w" }))?.map((test) =>
    `${test.outcome} ${testId(test)}`
  );
}

describe("test reports", () => {
  it("are read from nested JUnit XML, with entities decoded and the copy's path left out", async () => {
    const xml = `\uFEFF<?xml version="1.0"?>\r\n<testsuites><testsuite><testsuite>
      <testcase classname="a" name="1 &lt; 2 &amp;amp; &#xe9;"/></testsuite>
      <testcase classname="a" name="007"><error/></testcase><testcase name="later"><skipped/></testcase></testsuite>
      <testcase name="/w/test/b.js"><failure><![CDATA[<testcase name="fake"/>]]></failure></testcase></testsuites>`;
    assert.deepEqual(await read("junit", xml), [
      "passed a::1 < 2 &amp; é",
      "failed a::007",
      "skipped later",
      "failed test/b.js",
    ]);
    assert.equal(await read("junit", xml.slice(0, -20)), undefined);
  });

  it("are read from TAP among other output, with subtests, skips and CRLF", async () => {
    const tap =
      "noise\nTAP version 13\n# Subtest: a\n    ok 1 - b\n    not ok 2 - c\n    1..2\nnot ok 1 - a\n" +
      "ok 2 - d # SKIP\nnot ok 3 - e # TODO\nok 4\n1..4\n";
    for (const text of [tap, tap.replaceAll("\n", "\r\n")]) {
      const results = await read("tap", text);
      assert.deepEqual(results?.filter((line) => line !== "failed a"), [
        ...["passed a > b", "failed a > c", "skipped d", "skipped e", "passed test 5"],
      ]);
    }
    assert.equal(await read("tap", "Segmentation fault\n"), undefined);
  });

  it("are read from Jest's JSON, where a file that does not load is a failure", async () => {
    const assertionResults = [{ fullName: "a b", status: "passed" }, {
      fullName: "c",
      status: "pending",
    }];
    const testResults = [{ name: "/w/x.js", status: "passed", assertionResults }, {
      name: "/w/y.js",
      status: "failed",
    }];
    assert.deepEqual(await read("jest", JSON.stringify({ testResults })), [
      ...["passed x.js::a b", "skipped x.js::c", "failed y.js::the file loads"],
    ]);
  });

  it("do not pass a test that is missing, skipped, or has a namesake that failed", () => {
    const passed = passChecker([
      { group: "x", name: "a", outcome: "passed" },
      { group: "y", name: "a", outcome: "failed" },
      { group: "x", name: "b", outcome: "skipped" },
    ]);
    assert.deepEqual(["x::a", "a", "b", "c"].map(passed), [true, false, false, false]);
  });
});

const suite = (cases: string, attributes = "") =>
  `<testsuites><testsuite ${attributes}>${cases}</testsuite></testsuites>`;
const failing = (attributes: string) => `<testcase ${attributes}><failure/></testcase>`;

describe("a test that did not run", () => {
  for (
    const spelling of [
      'status="notrun"',
      'status="disabled"',
      'status="run" result="suppressed"',
      'status="?"',
    ]
  ) {
    it(`has not passed with ${spelling}`, async () => {
      assert.deepEqual(await read("junit", suite(`<testcase name="a" ${spelling}/>`)), [
        "skipped a",
      ]);
    });
  }

  it("is told from one whose status says that it ran", async () => {
    const cases =
      '<testcase name="a" status="run" result="completed"/><testcase name="b" status="fail"/>';
    assert.deepEqual(await read("junit", suite(cases)), ["passed a", "failed b"]);
  });

  it("is a failure where TAP bails out", async () => {
    assert.deepEqual(await read("tap", "ok 1 - a\nBail out!\n"), [
      "passed a",
      "failed the runner does not bail out",
    ]);
  });
});

describe("a failure around a test", () => {
  const passing = async (format, text) =>
    (await read(format, text))?.filter((line) => line.startsWith("passed"));

  it("fails it: a parent in TAP", async () => {
    const tap = "ok 1 - z\n# Subtest: a\n    ok 1 - b\n    1..1\nnot ok 2 - a\n1..2\n";
    assert.deepEqual(await read("tap", tap), ["passed z", "failed a > b", "failed a"]);
  });

  it("fails it: a hook in Mocha", async () => {
    const tests = ["A", "A in", "AB"].map((group) =>
      `<testcase classname="${group}" name="works"/>`
    ).join("");
    const hook = failing('classname="A" name="&#x22;after all&#x22; hook for &#x22;works&#x22;"');
    assert.deepEqual(await passing("junit", suite(tests + hook)), ["passed AB::works"]);
  });

  it("fails it: a block or a file in Vitest", async () => {
    const tests = ["A &gt; works", "A &gt; in &gt; deep"].map((name) =>
      `<testcase classname="a.js" name="${name}"/>`
    );
    const beside = (name) =>
      passing("junit", suite(tests.join("") + failing(`classname="a.js" name="${name}"`)));
    assert.deepEqual(await beside("in"), ["passed a.js::A > works"]);
    assert.deepEqual(await beside("a.js"), []);
    assert.equal((await beside("works"))?.length, 2);
  });

  it("fails it: a file in Jest", async () => {
    const file = {
      name: "/w/x.js",
      status: "failed",
      assertionResults: [{ fullName: "a", status: "passed" }],
    };
    assert.deepEqual(await passing("jest", JSON.stringify({ testResults: [file] })), []);
  });

  it("fails it: a suite that holds an error, or only counts one", async () => {
    assert.deepEqual(await passing("junit", suite('<testcase name="a"/><error/>')), []);
    assert.deepEqual(await passing("junit", suite('<testcase name="a"/>', 'errors="1"')), []);
  });
});

describe("what the runner allows", () => {
  it("is no failure: a todo that fails", async () => {
    const todo =
      '<testcase name="a"><skipped type="todo"/><failure/></testcase><testcase name="b"/>';
    assert.deepEqual(await read("junit", suite(todo, 'failures="1"')), ["skipped a", "passed b"]);
  });

  it("is no failure: a rerun that passed", async () => {
    const flaky = suite('<testcase name="a"><flakyFailure/></testcase>', 'failures="1"');
    assert.deepEqual(await read("junit", flaky), ["passed a"]);
    const attempts = suite(`${failing('name="a"')}<testcase name="a"/>`);
    assert.deepEqual(await read("junit", attempts, 0), ["passed a"]);
    assert.deepEqual(await read("junit", attempts, 1), ["failed a", "passed a"]);
  });
});

describe("namesakes in JUnit XML", () => {
  it("are told apart by their suites where the class says nothing, and keep their older names", async () => {
    const report = `<testsuites><testsuite name="A">${
      failing('classname="test" name="works"')
    }</testsuite>
      <testsuite name="B"><testcase classname="test" name="works" file="/w/b.js"/></testsuite></testsuites>`;
    assert.deepEqual(await read("junit", report), ["failed A::works", "passed b.js::B::works"]);
    const passed = passChecker(
      await readResults("junit", { report, stdout: "", work: "/w" }) ?? [],
    );
    assert.deepEqual(["test::works #1", "test::works #2"].map(passed), [false, true]);
  });
});
