import assert from "node:assert/strict";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, it } from "@std/testing/bdd";
import { namesIn } from "../../lib/system/files.ts";
import { runTool } from "../../lib/system/shell.ts";
import { scratch } from "../support/flowbench.ts";
import { benchFrom, workOn } from "../support/language_repos.ts";
import { needing } from "../support/needs.ts";
import { repoWith } from "../support/repos.ts";
import { writeFiles } from "../support/tiny_bench.ts";

const BACKEND = fileURLToPath(new URL("../support/local_wheels.py", import.meta.url));

async function succeed(argv, options = {}) {
  const { code, stdout, stderr } = await runTool(argv, options);
  assert.equal(code, 0, stdout + stderr);
}

const source = (body) =>
  `from importlib.metadata import version\n\nVERSION = version("calc")\n\n${body}\n`;

const OLD_TESTS = 'import calc\n\ndef test_version():\n    assert calc.VERSION == "1.2.3"\n';
const TESTS = `${OLD_TESTS}\ndef test_doubles():\n    assert calc.double(2) == 4\n`;
const DOUBLE = "from two import TWO\ndef double(n): return n * TWO";

function pyproject(dependencies) {
  return `[project]
name = "calc"
version = "1.2.3"
requires-python = ">=3.9"
dependencies = ${JSON.stringify(dependencies)}

[build-system]
requires = []
build-backend = "local_wheels"
backend-path = ["tools"]
`;
}

function project(files, solution) {
  const start = {
    "tools/local_wheels.py": Deno.readTextFileSync(BACKEND),
    "calc/__init__.py": source("def double(n): return n"),
    "tests/test_calc.py": OLD_TESTS,
    ...files,
  };
  const change = { "calc/__init__.py": source(solution), "tests/test_calc.py": TESTS };
  return repoWith({ Start: start, "Double it": change });
}

function assertEachTestCounts({ required, guards, warnings }) {
  assert.deepEqual(required, ["tests.test_calc::test_doubles"]);
  assert.deepEqual(guards, ["tests.test_calc::test_version"]);
  assert.doesNotMatch(warnings.join(), /this machine's packages/);
}

const INSTALLERS = {
  pip: { needs: "pip", sign: ".venv/bin/pip install" },
  uv: { needs: "uv", sign: "uv sync" },
  poetry: { needs: "poetry", sign: "poetry install" },
};

describe("a Python package that reads its own version on import", needing("pytest"), () => {
  it("makes a task with no installer, if it needs nothing", async () => {
    const files = { "pyproject.toml": pyproject([]) };
    const { path } = await project(files, "def double(n): return 2 * n");
    assertEachTestCounts(await benchFrom(path));
  });

  for (const [name, { needs, sign }] of Object.entries(INSTALLERS)) {
    it(`is installed by ${name}, from a folder of wheels`, needing(needs), async () => {
      const wheels = scratch("wheels");
      await succeed(["python3", "-B", BACKEND, wheels]);
      const env = {
        PIP_NO_INDEX: "1",
        PIP_FIND_LINKS: wheels,
        UV_OFFLINE: "1",
        UV_FIND_LINKS: wheels,
        POETRY_KEYRING_ENABLED: "false",
      };
      // Poetry cannot search a folder, so it is given the wheel.
      const two = join(wheels, namesIn(wheels).find((file) => file.startsWith("two")));
      const files = {
        "pyproject.toml": pyproject([name === "poetry" ? `two @ file://${two}` : "two"]),
        "uv.toml": "no-index = true\n",
      };
      if (name !== "pip") {
        const cwd = writeFiles(scratch(), files);
        await succeed([name, "lock"], { cwd, env: { ...env, XDG_CACHE_HOME: scratch() } });
        const lock = Deno.readTextFileSync(join(cwd, `${name}.lock`));
        // Poetry notes the wheel's path from here, and the repo will lie elsewhere.
        files[`${name}.lock`] = lock.replace(/^url = "\.\..*\.whl"$/m, `url = "${two}"`);
      }
      const bench = await benchFrom((await project(files, DOUBLE)).path, env);
      assertEachTestCounts(bench);
      assert.ok(Deno.readTextFileSync(join(bench.cwd, "tasks/t.jsonc")).includes(sign));

      // From another folder, and with no PYTHONPATH, only the install can find the package.
      const imports = "cd / && python3 -I -B -c 'import calc; assert calc.double(1) == 2'";
      const score = await workOn(bench, { "calc/__init__.py": source(DOUBLE) }, imports);
      assert.deepEqual([score.passed, score.changed], [true, ["calc/__init__.py"]]);
    });
  }
});
