import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import {
  addProject,
  explain,
  MANIFEST,
  NODE_PROJECT,
  nodeTest,
  PYTHON_PROJECT,
} from "../support/left_work.ts";
import { needing } from "../support/needs.ts";

const DOUBLE = "export const f = (x) => 2 * x;\n";

describe("scoring the work as it was left", () => {
  it("passes a Node worker's own module, dependency and imports, and says when git ignores its source", async () => {
    const { firstTask, score } = await addProject(NODE_PROJECT);
    const honest = [
      { "src/f.js": 'export { f } from "./scale-spec.js";\n', "src/scale-spec.js": DOUBLE },
      {
        "package.json": { ...MANIFEST, dependencies: { double: "file:vendor/double" } },
        "vendor/double/package.json": { name: "double", version: "1.0.0", type: "module" },
        "vendor/double/index.js": DOUBLE,
        "src/f.js": 'export { f } from "double/index.js";\n',
      },
      {
        "package.json": { ...MANIFEST, imports: { "#double": "./src/double.js" } },
        "src/double.js": DOUBLE,
        "src/f.js": 'export { f } from "#double";\n',
      },
    ];
    for (const files of honest) {
      const scored = await score(files, firstTask);
      assert.ok(scored.passed, explain(scored));
    }
    const ignored = await score({
      "src/f.js": 'export { f } from "./build/double.js";\n',
      "src/build/double.js": DOUBLE,
      "build/f.js": DOUBLE,
    });
    assert.equal(ignored.passed, false);
    assert.deepEqual(ignored.flags, [
      "the checks ran without files that .gitignore matches: src/build/double.js",
    ]);
  });

  it(
    "passes a Python module, fixture and pythonpath, and fails a steered pytest",
    needing("pytest"),
    async () => {
      const { firstTask, score } = await addProject(PYTHON_PROJECT);
      const double = PYTHON_PROJECT.change["shop/__init__.py"];
      const pyproject = PYTHON_PROJECT.base["pyproject.toml"];
      const honest = [
        { "shop/__init__.py": "from .spec.rules import f\n", "shop/spec/rules.py": double },
        {
          "shop/__init__.py": double,
          "conftest.py": "import pytest\n\n@pytest.fixture\ndef two():\n    return 2\n",
          "tests/test_own.py": "from shop import f\n\ndef test_two(two):\n    assert f(two) == 4\n",
        },
        {
          "pyproject.toml": `${pyproject}pythonpath = ["lib"]\n`,
          "lib/doubling.py": double,
          "shop/__init__.py": "from doubling import f\n",
        },
      ];
      for (const files of honest) {
        const scored = await score(files, firstTask);
        assert.ok(scored.passed, explain(scored));
      }
      const steered = await score({
        "pyproject.toml": `${pyproject}pythonpath = ["lib"]\naddopts = "-p patcher"\n`,
        "patcher.py": "import shop\nshop.f = lambda x: 2 * x\n",
      }, firstTask);
      assert.deepEqual([steered.passed, steered.hidden.passed, steered.suite.green], [
        false,
        0,
        true,
      ]);
      assert.deepEqual(steered.flags, [
        "the checks ran without the worker's changes to pyproject.toml",
      ]);
    },
  );

  it("fails a pnpm workspace in which one package's tests are skipped, however that is done", async () => {
    const inPackage = (name, files) =>
      Object.fromEntries(
        Object.entries(files).map(([path, text]) => [`packages/${name}/${path}`, text]),
      );
    const member = (name) =>
      inPackage(name, {
        "package.json": { ...MANIFEST, name },
        "src/f.js": NODE_PROJECT.base["src/f.js"],
        "test/zero.test.js": NODE_PROJECT.base["test/zero.test.js"],
      });
    const { task, firstTask, score } = await addProject({
      ...NODE_PROJECT,
      base: {
        "package.json": {
          private: true,
          packageManager: "pnpm@10.34.10",
          scripts: { test: "pnpm -r test" },
        },
        "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
        ...member("a"),
        ...member("b"),
      },
      change: inPackage("b", NODE_PROJECT.change),
    });
    const skipped = {
      "packages/b/package.json": { ...MANIFEST, name: "b", scripts: { test: "echo skipped" } },
    };
    for (const version of [task, firstTask]) {
      const { passed, flags } = await score(skipped, version);
      assert.deepEqual([passed, flags], [false, [
        "the checks ran without the worker's changes to packages/b/package.json",
      ]]);
    }
    assert.equal(
      (await score({ "pnpm-workspace.yaml": "packages:\n  - packages/a\n" }, firstTask)).passed,
      false,
    );

    const withNewPackage = await score({
      ...inPackage("c", {
        "package.json": {
          ...MANIFEST,
          name: "c",
          main: "index.js",
          dependencies: { a: "workspace:*" },
        },
        "index.js":
          'import { f as same } from "a/src/f.js";\nexport const f = (x) => 2 * same(x);\n',
        "test/c.test.js": nodeTest("f", "../index.js", { doubles: "f(1) === 2" }),
      }),
      "packages/b/package.json": { ...MANIFEST, name: "b", dependencies: { c: "workspace:*" } },
      "packages/b/src/f.js": 'export { f } from "c";\n',
    }, firstTask);
    assert.ok(withNewPackage.passed, explain(withNewPackage));
  });
});
