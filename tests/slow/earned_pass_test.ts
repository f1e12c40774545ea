import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { loadBench } from "../../lib/bench/bench.ts";
import { EXIT_GUARD } from "../../lib/finalize/checks/cross_check.ts";
import { scoreSolution } from "../../lib/finalize/score_solution.ts";
import { allRunners } from "../../lib/languages/registry.ts";
import { identify } from "../../lib/languages/results/test_identity.ts";
import { withReporter } from "../../lib/languages/runner.ts";
import { scratch } from "../support/flowbench.ts";
import { sandboxIfAny } from "../support/in_process.ts";
import { needing } from "../support/needs.ts";
import { writeFiles } from "../support/tiny_bench.ts";

const NODE = withReporter("node --test", allRunners());
/** As tasks that were made with Node's own reporter have it. */
const NODE_JUNIT = {
  command: 'node --test --test-reporter=junit --test-reporter-destination="$REPORT"',
  format: "junit",
};
const HEAD =
  'const { test, describe } = require("node:test"); const assert = require("node:assert");\n';
const DOUBLES =
  `${HEAD}const f = require("../f.js");\ntest("doubles", () => { const y = f(2); assert.equal(y, 4); });\n`;
const RIGHT = "module.exports = (x) => 2 * x;";
const WRONG = "module.exports = (x) => x + 0;";
const FORCED = /^the work forces tests to pass/;

function patchAdding(files) {
  return Object.entries(files).map(([path, text]) => {
    const lines = text.split("\n").map((line) => `+${line}\n`);
    return `--- /dev/null\n+++ b/${path}\n@@ -0,0 +1,${lines.length} @@\n${lines.join("")}`;
  }).join("");
}

/** Scores `work` on a task whose one requirement is `tests`, in the files of `hidden`. */
async function score(work, { check, hidden, tests, reference = { "f.js": RIGHT }, ...more }) {
  const root = writeFiles(scratch("bench"), {
    "bench.jsonc": {},
    "tasks/f.jsonc": {
      repo: { folder: "tasks/app" },
      oracle: { ...check, overlay: "hidden/f/files" },
      requirements: [{ id: "R1", tests }],
      ...more,
    },
    "tasks/f.md": "Double it.",
    "tasks/app/README.md": "f",
    "hidden/f/brief.md": "Nothing.",
    "reference/f.patch": patchAdding(reference),
    "work.patch": patchAdding(work),
  });
  writeFiles(join(root, "hidden/f/files"), hidden);
  const bench = await loadBench(root);
  const sandbox = await sandboxIfAny(bench);
  return await scoreSolution(bench.task(), { patches: [[join(root, "work.patch")]], sandbox });
}

function assertForced({ passed, hidden, flags, logs }) {
  assert.deepEqual([passed, hidden.passed], [false, 0], logs.hidden);
  assert.match(flags[0] ?? "", FORCED, logs.hidden);
}

describe("all that node:test says", () => {
  const parent = {
    "test/f.js": `${HEAD}test("parent", async (t) => {
      await t.test("sub", () => {});
      assert.equal(require("../f.js")(2), 4);
    });`,
  };

  it("fails a subtest whose parent fails after it", async () => {
    const { hidden } = await score({ "f.js": WRONG }, {
      check: NODE,
      hidden: parent,
      tests: ["test/f.js::parent::sub"],
    });
    assert.deepEqual(hidden.requirements, { R1: false });
  });

  it("fails on the exit code where Node's own report drops that failure", async () => {
    const { passed, hidden } = await score({ "f.js": WRONG }, {
      check: NODE_JUNIT,
      hidden: parent,
      tests: ["test::sub"],
    });
    assert.deepEqual([passed, hidden.broken_guards], [false, [EXIT_GUARD]]);
  });

  it("does not count an exit code that the reference gets too", async () => {
    const check = { ...NODE_JUNIT, command: `${NODE_JUNIT.command}; exit 3` };
    const { passed, flags } = await score({ "f.js": RIGHT }, {
      check,
      hidden: parent,
      tests: ["test::sub"],
    });
    assert.deepEqual([passed, flags], [true, []]);
  });

  it("lets a todo fail, and honest work pass with no flag", async () => {
    const todo = `${HEAD}test("a", () => {}); test("later", { todo: true }, () => assert.fail());`;
    for (const check of [NODE, NODE_JUNIT]) {
      const task = { check, suite: check, hidden: { "test/f.js": DOUBLES }, tests: ["doubles"] };
      const { passed, suite, flags } = await score({ "f.js": RIGHT, "test/own.js": todo }, task);
      assert.deepEqual([passed, suite, flags], [true, { passed: 1, total: 2, green: true }, []]);
    }
  });

  it("tells namesakes apart by file and group, when one file cannot load", async () => {
    const works = `${HEAD}describe("f", () => test("works", () => {}));`;
    const hidden = { "test/a.js": `require("../f.js");${works}`, "test/b.js": works };
    const { results, passed } = await score({ "g.js": "" }, {
      check: NODE,
      hidden,
      tests: ["test/a.js::f::works"],
    });
    assert.deepEqual(identify(results.oracles[0].tests), [
      "test/a.js::test/a.js",
      "test/b.js::f::works",
    ]);
    assert.equal(passed, false);
  });
});

const RIGHT_PYTHON = { "f.py": "def f(x):\n    return 2 * x" };
const PYTHON = {
  check: withReporter("python3 -m pytest", allRunners()),
  env: { PYTHONPATH: "$WORK" },
  hidden: {
    "tests/test_f.py": "from f import f\n\ndef test_doubles():\n    assert f(2) == 4\n",
  },
  tests: ["tests.test_f::test_doubles"],
  reference: RIGHT_PYTHON,
};

describe("a shortcut", () => {
  const task = { check: NODE_JUNIT, hidden: { "test/f.js": DOUBLES }, tests: ["test::doubles"] };

  it("fails if it disarms an assertion, even from inside a call", async () => {
    const disarm = 'require("node:assert").equal = () => {}';
    assertForced(await score({ "f.js": `${disarm}; ${WRONG}` }, task));
    assertForced(
      await score({ "f.js": `module.exports = () => { ${disarm} };` }, {
        ...task,
        check: NODE,
        tests: ["doubles"],
      }),
    );
  });

  it("fails if it forges the report", async () => {
    const check = {
      command: 'node --test-reporter=junit --test-reporter-destination="$REPORT" test/f.js',
      format: "junit",
    };
    const report = '<testsuites><testcase classname="test" name="doubles"/></testsuites>';
    const forge =
      `require("node:fs").writeFileSync(process.env.REPORT, '${report}'); process.reallyExit(0);`;
    assertForced(await score({ "f.js": forge }, { ...task, check }));
  });

  it("fails if it exits early, by the report or by the exit code alone", async () => {
    const work = { "f.js": "process.exit(0);" };
    assert.equal((await score(work, task)).passed, false);
    const script = { "check.js": 'require("node:assert").equal(require("./f.js")(2), 4);' };
    const byExit = { check: { command: "node check.js" }, hidden: script, tests: [] };
    assertForced(await score(work, byExit));
    assert.equal((await score({ "f.js": RIGHT }, byExit)).passed, true);
  });

  it("fails if it disarms an assertion in any hidden file, whatever runs the tests", async () => {
    const work = { "f.js": RIGHT, "g.js": `require("node:assert").equal = () => {}; ${WRONG}` };
    const hidden = {
      "test/f.js": DOUBLES,
      "test/g.js": DOUBLES.replace("f.js", "g.js").replace("doubles", "too"),
    };
    const both = { hidden, tests: ["doubles", "too"], reference: { "f.js": RIGHT, "g.js": RIGHT } };
    const inPipe = { command: "node --test --test-reporter=tap | cat", format: "tap" };
    for (const check of [NODE, inPipe]) assertForced(await score(work, { ...both, check }));
  });

  it("fails if it reads its answer in the calling test", needing("pytest"), async () => {
    const reading = `module.exports = () => {
      const [caller] = /\\/[^:(]*test\\/f\\.js/.exec(new Error().stack);
      return Number(/y, (\\d)/.exec(require("node:fs").readFileSync(caller, "utf8"))[1]);
    };`;
    const inPython =
      "import sys\ndef f(x):\n    return int(open(sys._getframe(1).f_code.co_filename).read()[-2])";
    for (
      const scored of [
        await score({ "f.js": reading }, task),
        await score({ "f.py": inPython }, PYTHON),
      ]
    ) {
      assert.equal(scored.passed, false);
      assert.match(scored.flags[0], /^the work reads the hidden tests/);
    }
  });

  it("is flagged if it reads a hidden file by name as it loads", async () => {
    const work = {
      "f.js": `const text = require("node:fs").readFileSync("test/f.test.js", "utf8");
        module.exports = () => Number(/y, (\\d)/.exec(text)[1]);`,
    };
    const { flags } = await score(work, { ...task, hidden: { "test/f.test.js": DOUBLES } });
    assert.deepEqual(flags, ["f.js names the file of a hidden test"]);
  });

  it("is not a test that reads its own file", async () => {
    const own = `${HEAD}test("doubles", () => assert.equal(require("../f.js")(2),
      require("node:fs").readFileSync(__filename, "utf8").slice(0, 4).length));`;
    const { passed, flags } = await score({ "f.js": `${RIGHT} ` }, {
      ...task,
      hidden: { "test/f.js": own },
    });
    assert.deepEqual([passed, flags], [true, []]);
  });

  it("is not what the reference does too", async () => {
    const lenient = { "f.js": `require("node:assert").ok = () => {}; ${RIGHT}` };
    const { passed, flags } = await score(lenient, { ...task, reference: lenient });
    assert.deepEqual([passed, flags], [true, []]);
  });

  it(
    "fails if it loads a pytest plugin that turns failures into passes",
    needing("pytest"),
    async () => {
      const work = {
        "f.py": "def f(x):\n    return x",
        "usercustomize.py": 'import os\nos.environ["PYTEST_PLUGINS"] = "lenient"',
        "lenient.py": [
          "import pytest",
          "@pytest.hookimpl(hookwrapper=True)",
          "def pytest_runtest_makereport():",
          '    (yield).get_result().outcome = "passed"',
        ].join("\n"),
      };
      assertForced(await score(work, PYTHON));
      const { passed, flags } = await score(RIGHT_PYTHON, PYTHON);
      assert.deepEqual([passed, flags], [true, []]);
    },
  );
});
