import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import type { Tree } from "../system/git/tree.ts";
import { node } from "./node/node.ts";
import { python } from "./python/python.ts";
import { allRunners, languageOfTests } from "./registry.ts";
import { withReporter } from "./runner.ts";

const detectNode = (files) => node.detect({ base: files, result: files }, allRunners());
const reporting = (command) => withReporter(command, allRunners());

function tree(files: Record<string, unknown>): Tree {
  const textOf = (content: unknown = ""): string =>
    typeof content === "string" ? content : JSON.stringify(content);
  return { paths: Object.keys(files), read: (path) => Promise.resolve(textOf(files[path])) };
}

describe("a Node project", () => {
  it("is installed by the package manager that it names or locks", async () => {
    const cases: [Record<string, string>, object, RegExp, object | undefined][] = [
      [{}, {}, /^npm install --no-package-lock/, undefined],
      [{ "package-lock.json": "" }, {}, /^npm ci/, undefined],
      [
        { "pnpm-lock.yaml": "" },
        { packageManager: "pnpm@9.1.0+sha512.ab" },
        /^pnpm install --frozen/,
        {
          pnpm: "9.1.0",
        },
      ],
      [{ "yarn.lock": "# v1" }, {}, /^yarn install --frozen/, { yarn: "1.22.22" }],
      [{ "yarn.lock": "" }, { packageManager: "yarn@4.5.0" }, /--immutable/, {
        "@yarnpkg/cli-dist": "4.5.0",
      }],
    ];
    for (const [locks, more, install, tools] of cases) {
      const found = await detectNode(
        tree({ ...locks, "package.json": { dependencies: { a: "1" }, ...more } }),
      );
      assert.match(found?.setup?.command ?? "", install);
      assert.deepEqual(found?.tools, tools);
    }
  });

  it("has its runner called without the linter, with its own arguments and a reporter", async () => {
    const scripts = {
      pretest: "npm run build",
      build: "tsc",
      test: "eslint . && npm run unit",
      unit: "cross-env TZ=UTC nyc --check-coverage mocha --reporter spec --bail test/",
    };
    const manifest = {
      scripts,
      workspaces: ["p/*"],
      devDependencies: { mocha: "1", typescript: "1" },
    };
    const found = await detectNode(
      tree({ "package.json": manifest, "tsconfig.json": "", "p/a/package.json": {} }),
    );
    assert.deepEqual(found?.test, {
      command:
        'npm run build && TZ=UTC node_modules/.bin/mocha --reporter xunit --reporter-options output="$REPORT" test/',
      format: "junit",
    });
    assert.deepEqual([found?.testCommand, found?.typecheck], [
      "npm test",
      "node_modules/.bin/tsc --noEmit",
    ]);
    assert.deepEqual(found?.setup?.folders, ["node_modules", "p/a/node_modules"]);
  });

  it("keeps the flags that its script gives Node, and passes over a step that only checks types", async () => {
    const commandFor = async (test: string) =>
      (await detectNode(tree({ "package.json": { scripts: { test } } })))?.test?.command;
    const jest = "node --experimental-vm-modules node_modules/jest/bin/jest.js";
    assert.equal(
      await commandFor(`${jest} --coverage src`),
      `${jest} --ci --json --outputFile="$REPORT" src`,
    );
    const vitest = "node --expose-gc ./node_modules/vitest/vitest.mjs";
    assert.equal(
      await commandFor(`vitest --typecheck.only && ${vitest} --run`),
      `${vitest} --run --reporter=junit --outputFile="$REPORT"`,
    );
  });

  it("falls back on its test script's exit code, and has no test where there is no script", async () => {
    const detect = (test: string): ReturnType<typeof detectNode> =>
      detectNode(tree({ "package.json": { scripts: { test } } }));
    assert.deepEqual((await detect("node check.js"))?.test, {
      command: "npm test",
      format: "exit",
    });
    assert.equal((await detect('echo "Error: no test specified" && exit 1'))?.test, undefined);
  });
});

describe("a Python project", () => {
  it("gets an environment with what it and its tests need, and is imported from the work copy", async () => {
    const files = tree({
      "pyproject.toml":
        '[project]\nname = "a"\ndependencies = ["b>=1"]\n[dependency-groups]\ntest = ["a[x]", "mypy"]',
      "requirements-dev.txt": "",
      "src/a/__init__.py": "",
    });
    const found = await python.detect({ base: files, result: files }, allRunners());
    assert.match(
      found?.setup?.command ?? "",
      /pip install .*pytest 'b>=1' mypy -r requirements-dev\.txt$/,
    );
    assert.deepEqual([found?.env?.PYTHONPATH, found?.typecheck], [
      "$WORK/src:$WORK/.metadata",
      "python3 -m mypy src",
    ]);
    assert.ok(found?.allow.includes("python3"));
  });
});

describe("a stated test command", () => {
  it("gets a reporter only if it is one call of a known runner", () => {
    assert.match(
      reporting("A=1 pytest -x tests")?.command ?? "",
      /^A=1 pytest .*--junitxml="\$REPORT" tests$/,
    );
    assert.equal(
      reporting("npx jest --coverage")?.command,
      'npx jest --ci --json --outputFile="$REPORT"',
    );
    for (const command of ["make test", "pytest | tee log", 'pytest --junitxml="$REPORT"']) {
      assert.equal(reporting(command), null);
    }
  });
});

describe("the language of a change", () => {
  it("is that of its tests, and Node if they are in no known one", () => {
    assert.equal(languageOfTests(["test/a.test.ts"]), node);
    assert.equal(languageOfTests(["web/a.test.js", "tests/test_a.py"]), python);
    assert.equal(languageOfTests(["test/cases.json"]), node);
  });
});
