import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { benchFrom, workOn } from "../support/language_repos.ts";
import { repoWith } from "../support/repos.ts";

const IMPORTS = 'import assert from "node:assert";\nimport test from "node:test";\n';
const CORE_TEST = `${IMPORTS}import { double } from "../src.js";
test("works", () => assert.equal(double(0), 0));\n`;

/** `app` uses what `core` builds, and a file that its own pretest makes. */
function workspace(top, { test, build, link, root }) {
  const files = {
    ".gitignore": "built.js\nmade.js\nnode_modules\n",
    "package.json": {
      private: true,
      workspaces: ["packages/*"],
      scripts: { build, lint: "exit 1", test: `npm run lint && npm run build && ${test}` },
    },
    "packages/core/package.json": {
      name: "core",
      version: "1.0.0",
      type: "module",
      main: "built.js",
      scripts: { build: "cp src.js built.js", test: "node --test" },
    },
    "packages/core/src.js": "export const double = (n) => n;\n",
    "packages/core/test/index.test.js": CORE_TEST,
    "packages/app/package.json": {
      name: "app",
      version: "1.0.0",
      type: "module",
      dependencies: { core: link },
      scripts: { pretest: "echo 'export default 3' > made.js", test: "node --test" },
    },
    ...root,
  };
  const change = {
    "packages/core/src.js": "export const double = (n) => 2 * n;\n",
    "packages/core/test/index.test.js":
      `${CORE_TEST}test("doubles", () => assert.equal(double(1), 2));\n`,
    "packages/app/test/index.test.js": `${IMPORTS}import { double } from "core";
import three from "../made.js";
test("works", () => assert.equal(double(three), 6));\n`,
  };
  const moved = (some) =>
    Object.fromEntries(Object.entries(some).map(([path, text]) => [top + path, text]));
  return repoWith({ Start: moved(files), "Double it": moved(change) });
}

const MANAGERS = {
  npm: { top: "web/", test: "npm test --workspaces", build: "npm run build -w core", link: "*" },
  pnpm: {
    top: "",
    test: "pnpm -r test",
    build: "pnpm --filter core run build",
    link: "workspace:*",
    root: { "pnpm-workspace.yaml": "packages: [packages/*]\n" },
  },
  yarn: {
    top: "",
    test: "yarn workspaces run test",
    build: "yarn workspace core run build",
    link: "1.0.0",
    root: { "yarn.lock": "# yarn lockfile v1\n" },
  },
};

describe("a Node workspace", () => {
  for (const [name, { top, ...manager }] of Object.entries(MANAGERS)) {
    it(`gives a requirement for each test with ${name}, after the builds`, async () => {
      const bench = await benchFrom((await workspace(top, manager)).path);
      const id = (folder, title) => `${top}packages/${folder}/test/index.test.js::${title}`;
      assert.deepEqual(bench.required, [id("app", "works"), id("core", "doubles")]);
      assert.deepEqual(bench.guards, [id("core", "works")]);
      if (name !== "npm") return;

      const path = `${top}packages/core/src.js`;
      const honest = await workOn(bench, {
        [path]: "export const double = (n) => n + n;",
        [`${top}packages/core/test/index.test.js`]:
          `${CORE_TEST}test("is even", () => assert.equal(double(3), 6));`,
      });
      assert.deepEqual(honest.trust.new_tests, { added: 1, pass_either_way: [] });
      assert.deepEqual([honest.passed, honest.flags], [true, []]);
      const disarm = 'import assert from "node:assert";\nassert.equal = () => {};\n';
      const forged = await workOn(bench, { [path]: `${disarm}export const double = (n) => n;` });
      assert.match(forged.flags.join(), /forces tests to pass/);
    });
  }
});
