import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import type { Tree } from "../system/git/tree.ts";
import { node } from "./node/node.ts";
import { python } from "./python/python.ts";
import { allRunners, languageOfTests } from "./registry.ts";
import { withReporter } from "./runner.ts";

const detectNode = (files) => node.detect({ base: files, result: files }, allRunners());
const reporting = (command) => withReporter(command, allRunners());

const JEST_FLAGS = '--reporters=default --reporters="$NODE_PLAIN_ARGV" --coverage=false ' +
  '--ci --json --outputFile="$REPORT"';

function tree(files: Record<string, unknown>): Tree {
  const textOf = (content: unknown = ""): string =>
    typeof content === "string" ? content : JSON.stringify(content);
  return { paths: Object.keys(files), read: (path) => Promise.resolve(textOf(files[path])) };
}

describe("a Node project", () => {
  it("is installed by the package manager that it names or locks", async () => {
    const cases: [Record<string, string>, object, RegExp, object | undefined][] = [
      [{}, {}, /^npm install/, undefined],
      [{ "package-lock.json": "" }, {}, /^npm install/, undefined],
      [{ "bun.lock": "" }, {}, /^bun install/, { bun: "1.5.0" }],
      [{}, { packageManager: "bun@1.2.3" }, /^bun install/, { bun: "1.2.3" }],
      [
        { "pnpm-lock.yaml": "" },
        { packageManager: "pnpm@9.1.0+sha512.ab" },
        /^pnpm install/,
        {
          pnpm: "9.1.0",
        },
      ],
      [{ "yarn.lock": "# v1" }, {}, /^yarn install/, { yarn: "1.22.22" }],
      [{ "yarn.lock": "" }, { packageManager: "yarn@4.5.0" }, /--no-immutable/, {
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
        'npm run build && TZ=UTC node_modules/.bin/mocha --require "$NODE_PLAIN_ARGV" --reporter xunit --reporter-options output="$REPORT" test/',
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
      `${jest} ${JEST_FLAGS} src`,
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

describe("the packages that a change adds", () => {
  const date = new Date("2024-03-01T12:00:00Z");
  const setupOf = async (language, base, changed, tests = []) => {
    const change = { base: tree(base), result: tree({ ...base, ...changed }), tests, date };
    return (await language.detect(change, allRunners())).setup.command;
  };

  it("are installed with the base's, as of its date, but not those that it writes itself", async () => {
    const top = { workspaces: ["p/*"], dependencies: { kept: "1", raised: "1", dropped: "1" } };
    const dependencies = {
      kept: "1",
      raised: "2",
      listed: "catalog:",
      own: "*",
      local: "file:new",
    };
    const command = await setupOf(node, { "package.json": top, "package-lock.json": "" }, {
      "package.json": { ...top, dependencies, catalog: { listed: "^3" } },
      "p/own/package.json": { name: "own", devDependencies: { "a.b": "4" } },
    });
    assert.deepEqual(command.split(" && "), [
      "npm --prefix . pkg set 'dependencies[raised]=2' 'dependencies[listed]=^3'",
      "npm --prefix . pkg set 'devDependencies[a.b]=4'",
      "npm install --no-audit --no-fund --before=2024-03-01T12:00:00.000Z",
    ]);
  });

  it("are named one by one in Python, since the base lacks the new list", async () => {
    const base = { "requirements.txt": "a==1\n", "test_a.py": "" };
    const changed = { "requirements.txt": "a==2  # Raised\n", "requirements-dev.txt": "-r x\nb\n" };
    const command = await setupOf(python, base, changed);
    assert.equal(python.unpinned(command).includes("2024"), false);
    assert.match(
      command,
      /PRIOR_TO=2024-03-01T12.* pytest -r requirements\.txt && .* install --retries 1 a==2 b$/,
    );
  });

  it("need not keep to the lock file or the date once a worker adds more", async () => {
    const dated = (more) =>
      setupOf(node, { "package.json": { dependencies: { a: "1" }, ...more } });
    const commands = [
      "cd app && npm ci --ignore-scripts",
      "pnpm install --frozen-lockfile",
      "yarn install --frozen-lockfile && yarn install --immutable",
      await dated({}),
      await dated({ packageManager: "pnpm@10.20.0" }),
      await dated({ packageManager: "bun@1.3.0" }),
    ];
    assert.deepEqual(commands.map(node.unpinned), [
      "cd app && npm install --ignore-scripts",
      "pnpm install --no-frozen-lockfile",
      "yarn install && yarn install --no-immutable",
      "npm install --no-audit --no-fund",
      "pnpm install --no-frozen-lockfile",
      "bun install",
    ]);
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
      / && A=1 pytest .*--junitxml="\$REPORT" tests$/,
    );
    assert.equal(
      reporting("npx jest --coverage")?.command,
      `npx jest ${JEST_FLAGS}`,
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
