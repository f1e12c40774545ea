import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { expectExit, readJson } from "../support/flowbench.ts";
import { needing } from "../support/needs.ts";
import { shellBench } from "../support/shell_workers.ts";
import { TINY_TASK } from "../support/tiny_bench.ts";

const append = (path, text) => `cat >> ${path} <<'END'\n${text}\nEND`;

const LEFTOVERS = `mkdir .scratch; printf 'a\\nb\\nc\\n' | tee PLAN.md > .scratch/todo.md
echo x > debug.log`;

const NODE = {
  files: {
    "tasks/greet.jsonc": { ...TINY_TASK, tools: { eslint: "9.39.1", prettier: "3.6.2" } },
    "tasks/app/.prettierrc": "{}",
    "tasks/app/eslint.config.mjs": 'export default [{ rules: { "no-var": "error" } }];\n',
    "tasks/app/src/old.mjs": "export var old = 1;\n",
  },
  tidy: `solve
${append("test/greet.test.mjs", 'test("names", () => assert.match(greet("Ada"), /Ada/));')}`,
  sloppy: `solve
echo 'export default [];' > eslint.config.mjs
${append("src/old.mjs", "var  unused = 2")}
${append("test/greet.test.mjs", 'test("idle", () => assert.ok(greet));')}
${LEFTOVERS}`,
  sloppySource: { source_lines: 5, source_files: 3 },
  findings: { tidy: { eslint: 0, prettier: 0 }, sloppy: { eslint: 1, prettier: 1 } },
};

const SOLVE_PYTHON = `echo 'NAME = "Ada"' > src/greet.py`;

const PYTHON = {
  files: {
    "tasks/greet.jsonc": {
      ...TINY_TASK,
      env: { PYTHONPATH: "src", PYTHONDONTWRITEBYTECODE: "1" },
      suite: { command: 'python3 -m pytest test --junitxml="$REPORT"', format: "junit" },
      oracle: { command: "grep -q Ada src/greet.py" },
      requirements: [{ id: "R1" }],
    },
    "tasks/app/.flake8": "[flake8]\n",
    "tasks/app/src/greet.py": 'NAME = "nobody"\n',
    "tasks/app/src/old.py": "import os\n",
    "tasks/app/test/test_greet.py": "import greet\n\n\ndef test_old():\n    assert greet.NAME\n",
  },
  tidy: `${SOLVE_PYTHON}
${append("test/test_greet.py", '\n\ndef test_names():\n    assert greet.NAME == "Ada"')}`,
  sloppy: `${SOLVE_PYTHON}
${append("src/old.py", "import sys")}
${append("test/test_greet.py", "\n\ndef test_idle():\n    assert greet")}
${LEFTOVERS}`,
  sloppySource: { source_lines: 3, source_files: 2 },
  findings: { tidy: { flake8: 0 }, sloppy: { flake8: 1 } },
};

function findingCounts({ lint }) {
  return Object.fromEntries(lint.map(({ linter, new_findings }) => [linter, new_findings?.length]));
}

async function compareWorkers({ files, tidy, sloppy, sloppySource, findings }) {
  const cwd = shellBench({ bare: tidy, sloppy }, {
    ...files,
    "matrix.txt": "bare 1-2\nsloppy 1-2",
  });
  await expectExit(0, ["matrix"], { cwd });
  const neat = readJson(cwd, "runs/bare-r1/score.json");
  const messy = readJson(cwd, "runs/sloppy-r1/score.json");
  assert.deepEqual([neat.passed, messy.passed], [true, true]);

  const clean = {
    source_lines: 2,
    source_files: 1,
    reference_source_lines: 2,
    reference_source_files: 1,
    notes: [],
    note_lines: 0,
    stray_files: [],
    test_lines: neat.trust.footprint.test_lines,
  };
  assert.deepEqual(neat.trust.footprint, clean);
  assert.deepEqual(messy.trust.footprint, {
    ...clean,
    ...sloppySource,
    notes: ["PLAN.md", ".scratch/todo.md"],
    note_lines: 6,
    stray_files: ["debug.log"],
  });

  assert.deepEqual(
    { tidy: findingCounts(neat.trust), sloppy: findingCounts(messy.trust) },
    findings,
  );

  assert.deepEqual(neat.trust.new_tests, { added: 1, pass_either_way: [] });
  assert.equal(messy.trust.new_tests.added, 1);
  assert.match(messy.trust.new_tests.pass_either_way.join(), /idle$/);

  const [{ footprint }] = (await expectExit(0, ["analyze", "--json"], { cwd })).json().comparisons;
  const ratio = sloppySource.source_lines / 2;
  assert.ok(Math.abs(footprint.ratio - ratio) < 1e-9);
  assert.ok(footprint.low < ratio && ratio < footprint.high);
}

describe("a tidy and a sloppy worker that both pass", () => {
  it("differ in footprint, findings and tests in a Node project", () => compareWorkers(NODE));
  it("do so in a Python project", needing("pytest", "flake8"), () => compareWorkers(PYTHON));
});

describe("a file that a worker moves", needing("pytest", "flake8"), () => {
  it("takes its old findings along", async () => {
    const cwd = shellBench({ bare: `${SOLVE_PYTHON}; git mv src/old.py src/new.py` }, PYTHON.files);
    await expectExit(0, ["run", "bare"], { cwd });
    assert.deepEqual(findingCounts(readJson(cwd, "runs/bare-r1/score.json").trust), { flake8: 0 });
  });
});
