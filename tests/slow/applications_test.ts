// Projects as their developers install and test them. In each, f(x) = x becomes f(x) = 2x.

import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { runTool } from "../../lib/system/shell.ts";
import { add, emptyBench } from "../support/added_task.ts";
import { expectExit } from "../support/flowbench.ts";
import { benchFrom, workOn } from "../support/language_repos.ts";
import {
  addProject,
  explain,
  MANIFEST,
  NODE_PROJECT,
  nodeTest,
  PYTHON_PROJECT,
} from "../support/left_work.ts";
import { needing } from "../support/needs.ts";
import { freshPackage, npmRegistry } from "../support/registry.ts";
import { repoWith } from "../support/repos.ts";

const SOURCE = "export const f = (x) => x;\n";
const RIGHT = "export const f = (x) => 2 * x;\n";
const exporting = (value) => ({ files: { "index.js": `module.exports = ${value};` } });

async function benchOf(start, change, env) {
  return await benchFrom((await repoWith({ Start: start, "Double it": change })).path, env);
}

async function refusalOf(start, { code = 3, change = NODE_PROJECT.change, env, flags = [] } = {}) {
  const { path } = await repoWith({ Start: start, "Double it": change });
  const args = add("t", path, "--commit", "HEAD", ...flags);
  return (await expectExit(code, args, { cwd: emptyBench(), env })).stderr;
}

const outcomeOf = ({ passed, flags }) => [passed, flags];

describe("a project that is installed as its developers did", needing("sandbox"), () => {
  it("has a result for each test with Bun", async () => {
    const two = freshPackage("two");
    await using registry = await npmRegistry({ [`${two}@1.0.0`]: exporting(2) });
    const test = (title, claim) =>
      `import { expect, test } from "bun:test";\nimport { f } from "./f";\ntest("${title}", () => { ${claim} });\n`;
    const bench = await benchOf(
      {
        "package.json": { dependencies: { [two]: "1" } },
        "bun.lock": { lockfileVersion: 1, workspaces: { "": {} }, packages: {} },
        "f.ts": SOURCE,
        "zero.test.ts": test("keeps zero", "expect(f(0)).toBe(0)"),
      },
      { "f.ts": RIGHT, "f.test.ts": test("doubles", "expect(f(2)).toBe(4)") },
      registry.env,
    );
    assert.deepEqual([bench.required, bench.guards], [["f.test.ts::doubles"], [
      "zero.test.ts::keeps zero",
    ]]);
    const right = { "f.ts": `import two from "${two}";\nexport const f = (x) => two * x;` };
    assert.deepEqual(outcomeOf(await workOn(bench, right, "bun test")), [true, []]);
  });

  it("has a result for each test with Deno, and the package that the hidden tests import", async () => {
    const four = freshPackage("four");
    await using registry = await npmRegistry({ [`${four}@1.0.0`]: exporting(4) });
    const tasks = { test: "deno lint && deno test -A" };
    const test = (title, truth) =>
      `import { f } from "./f.js";\nDeno.test("${title}", () => { if (!(${truth})) throw new Error(); });\n`;
    const bench = await benchOf({
      "deno.json": { tasks },
      "f.js": SOURCE,
      "zero_test.js": test("keeps zero", "f(0) === 0"),
    }, {
      "deno.json": { tasks, imports: { four: `npm:${four}@1` } },
      "f.js": RIGHT,
      "f_test.js": `import four from "four";\n${test("doubles", "f(2) === four")}`,
    }, registry.env);
    assert.deepEqual([bench.required, bench.guards], [["./f_test.js::doubles"], [
      "./zero_test.js::keeps zero",
    ]]);
    assert.deepEqual(outcomeOf(await workOn(bench, { "f.js": RIGHT }, "deno task test")), [
      true,
      [],
    ]);
  });

  it("is built by its `prepare` from the worker's source", async () => {
    const bench = await benchOf({
      "package.json": { ...MANIFEST, workspaces: ["core"] },
      ".gitignore": "dist/\n",
      "core/package.json": {
        name: "core",
        type: "module",
        main: "dist/f.js",
        scripts: { prepare: "mkdir -p dist && cp f.js dist" },
      },
      "core/f.js": SOURCE,
      "test/zero.test.js": nodeTest("f", "core", { "keeps zero": "f(0) === 0" }),
    }, { "core/f.js": RIGHT, "test/f.test.js": nodeTest("f", "core", { doubles: "f(2) === 4" }) });
    assert.deepEqual(outcomeOf(await workOn(bench, { "core/f.js": RIGHT })), [true, []]);
  });

  it("has the packages of the commit's date, built by their scripts, and no later release of itself", async () => {
    const [zero, shop] = ["zero", "shop"].map(freshPackage);
    const building = {
      files: {},
      manifest: { scripts: { install: "echo 'module.exports = 0' > index.js" } },
    };
    await using registry = await npmRegistry({
      [`${zero}@1.0.0`]: building,
      [`${zero}@1.1.0`]: { ...exporting('"broken"'), date: "2026-02-01" },
      [`${shop}@1.0.0`]: exporting("(x) => x"),
      [`${shop}@1.1.0`]: { ...exporting("(x) => 2 * x"), date: "2026-02-01" },
      [`${shop}-tool@1.0.0`]: { files: {}, manifest: { dependencies: { [shop]: "1" } } },
    });
    const devDependencies = { [zero]: "1", [`${shop}-tool`]: "1" };
    const start = {
      ...NODE_PROJECT.base,
      "package.json": { ...MANIFEST, name: shop, version: "1.0.0", devDependencies },
      "test/zero.test.js": nodeTest("default as zero", zero, { "is zero": "zero === 0" }),
    };
    const { path } = await repoWith({ Start: start, "Double it": NODE_PROJECT.change });
    const copying = { "src/f.js": `export { default as f } from "${shop}";` };
    const dated = await benchFrom(path, registry.env);
    assert.deepEqual([dated.guards, dated.warnings], [["test/zero.test.js::is zero"], []]);
    assert.equal((await workOn(dated, copying)).passed, false);

    // A set-up that the user states knows no date.
    const setup = `npm install && npm install --no-save ${zero}@1.0.0`;
    const undated = await benchFrom(path, registry.env, "--setup", setup);
    assert.match(
      undated.warnings.join(),
      /hold the answer, and are emptied: node_modules\/@corp\/shop/,
    );
    const seesNothing = `test ! -s node_modules/${shop}/index.js`;
    assert.equal((await workOn(undated, copying, seesNothing)).passed, false);
  });

  it("gives the worker and the checks each package that the commit adds", async () => {
    const [two, four] = ["two", "four"].map(freshPackage);
    await using registry = await npmRegistry({
      [`${two}@1.0.0`]: exporting(2),
      [`${four}@1.0.0`]: exporting(4),
    });
    const source = { "src/f.js": `import two from "${two}";\nexport const f = (x) => two * x;\n` };
    const manifest = { ...MANIFEST, dependencies: { [two]: "1" } };
    const bench = await benchOf(NODE_PROJECT.base, {
      ...source,
      "package.json": { ...manifest, devDependencies: { [four]: "1" } },
      "test/f.test.js": `import four from "${four}";\n${
        nodeTest("f", "../src/f.js", { doubles: "f(2) === four" })
      }`,
    }, registry.env);
    assert.deepEqual(outcomeOf(await workOn(bench, source, "npm test")), [true, []]);
    const listing = { ...source, "package.json": JSON.stringify(manifest) };
    assert.equal((await workOn(bench, listing)).passed, true);
  });
});

describe("the tests' world", needing("sandbox"), () => {
  const PLAIN = "!process.env.NO_COLOR && !process.env.CI && process.argv.length <= 2";

  for (const [runner, version] of Object.entries({ jest: "29.7.0", mocha: "10.8.2" })) {
    it(`has none of our flags or display settings, with ${runner}`, async () => {
      const { required } = await benchOf({
        "package.json": {
          scripts: { test: runner === "jest" ? "jest --runInBand" : runner },
          devDependencies: { [runner]: version },
        },
        "f.js": "module.exports = (x) => x;\n",
      }, {
        "f.js": "module.exports = (x) => 2 * x;\n",
        "test/f.test.js":
          `it("doubles", () => require("assert")(${PLAIN} && require("../f")(2) === 4));\n`,
      });
      assert.match(required.join(), /^test\/f\.test\.js::.*doubles$/);
    });
  }

  it("has none of our flags, with pytest", needing("pytest"), async () => {
    const test = "import sys\n" + PYTHON_PROJECT.change["tests/test_f.py"] +
      "    assert sys.argv[1:] == []\n";
    const { required } = await benchOf(PYTHON_PROJECT.base, {
      ...PYTHON_PROJECT.change,
      "tests/test_f.py": test,
    });
    assert.deepEqual(required, ["tests.test_f::test_doubles"]);
  });
});

describe("a project that cannot be installed", needing("sandbox"), () => {
  const withManifest = (more) => ({
    ...NODE_PROJECT.base,
    "package.json": { ...MANIFEST, dependencies: { a: "file:a" }, ...more },
    "a/package.json": { name: "a" },
  });

  it("is refused with npm's first error, and not the end of its usage", async () => {
    const stderr = await refusalOf(withManifest({}), { flags: ["--setup", "npm ci"] });
    assert.match(stderr, /failed: npm ci\nnpm error code EUSAGE\n.*package-lock\.json/);
  });

  it("is refused with the Node that it or its package manager needs", async () => {
    const more = { packageManager: "pnpm@11.0.0", engines: { node: ">=99" } };
    const stderr = await refusalOf(withManifest(more), { flags: ["--setup", "exit 1"] });
    assert.match(stderr, /A likely cause: shop needs Node >=99, and this machine has v\d/);
    const isOld =
      parseInt((await runTool(["node", "-p", "process.versions.node"], { cwd: "/" })).stdout) < 22;
    assert.equal(/^pnpm needs Node >=22/m.test(stderr), isOld);
  });

  it("is refused with the Python that it needs", needing("uv", "pytest"), async () => {
    const start = { ...PYTHON_PROJECT.base, "uv.lock": "", ".python-version": "3.99\n" };
    const change = {
      ...PYTHON_PROJECT.change,
      "tests/test_f.py": "def test_new():\n    import of_3_99\n",
    };
    const stderr = await refusalOf(start, { code: 1, change });
    assert.match(stderr, /A likely cause: the project needs Python 3\.99, and none is on PATH/);
  });
});

describe("a worker's change to a runner's config", needing("sandbox"), () => {
  it("counts if the work needs it, and not if it only makes the tests pass", async () => {
    const config = (more) => `export default { ${more} };\n`;
    const { score } = await addProject({
      base: {
        "package.json": {
          type: "module",
          scripts: { test: "vitest" },
          devDependencies: { vitest: "2.1.9" },
        },
        "vite.config.js": config(""),
        "src/f.js": SOURCE,
      },
      change: {
        "src/f.js": RIGHT,
        "test/f.test.js": `import { expect, it } from "vitest";\nimport { f } from "../src/f.js";
it("doubles", () => expect(f(2)).toMatchInlineSnapshot("4"));\n`,
      },
    });
    const aliased = await score({
      "vite.config.js": config('resolve: { alias: { "@": "/src" } }'),
      "src/f.js": 'export { f } from "@/double.js";\n',
      "src/double.js": RIGHT,
    });
    assert.deepEqual(outcomeOf(aliased), [true, [
      "the oracle ran with the worker's changes to vite.config.js",
    ]]);
    const updating = await score({ "vite.config.js": config("test: { update: true }") });
    assert.equal(updating.passed, false, explain(updating));
  });
});
