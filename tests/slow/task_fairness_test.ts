import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { loadBench } from "../../lib/bench/bench.ts";
import { checkWith, taskFrom } from "../support/added_task.ts";

const testFile = (...lines) =>
  [
    'import assert from "node:assert";',
    'import fs from "node:fs";',
    'import test from "node:test";',
    ...lines,
    "",
  ]
    .join("\n");

const NODE = {
  "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  "src/f.js": "export const f = (x) => x;\n",
  "test/f.test.js": testFile(
    'import { f } from "../src/f.js";',
    'test("keeps zero", () => assert.equal(f(0), 0));',
    'test("keeps the sign", () => assert.ok(f(-1) < 0));',
    'test("maps one", () => assert.equal(f(1), 1));',
  ),
};
const DOUBLE = { "src/f.js": "export const f = (x) => 2 * x;\n" };

describe("what a task requires", () => {
  it("guards old tests whose new file cannot load before the change", async () => {
    const task = await taskFrom(NODE, {
      "src/f.js": `${DOUBLE["src/f.js"]}export const g = (x) => x + 1;\n`,
      "test/f.test.js":
        NODE["test/f.test.js"].replace("{ f }", "{ f, g }").replace("f(1), 1", "f(1), 2") +
        'test("adds one", () => assert.equal(g(1), 2));\n',
    });
    assert.deepEqual([task.required, task.guards], [["adds one", "maps one"], [
      "keeps the sign",
      "keeps zero",
    ]]);
    const stub = { "src/f.js": `${NODE["src/f.js"]}export const g = null;\n` };
    await checkWith(task, [{ files: stub, fails: ["R1", "R2"] }]);
  });

  it("leaves out a test that the source declares and one that always fails, and lists them in the task's file", async () => {
    const task = await taskFrom(NODE, {
      "src/f.js": `import test from "node:test";\n${
        DOUBLE["src/f.js"]
      }test("checks itself", () => {});\n`,
      "test/f.test.js": NODE["test/f.test.js"].replace("f(1), 1", "f(1), 2") +
        'test("is a wish", () => assert.fail());\n',
    });
    assert.deepEqual(task.required, ["maps one"]);
    assert.deepEqual(task.leftOut, { "checks itself": "in_source", "is a wish": "fails" });
    const text = Deno.readTextFileSync(`${task.cwd}/tasks/t.jsonc`);
    assert.match(text, /^\/\/ Left out, since they lie in the source.*\n\/\/ +\S*checks itself$/m);
  });
});

describe("a fair task", () => {
  it("states a new public name, and does not require a test that needs a new private one", async () => {
    const task = await taskFrom(NODE, {
      "src/f.js": `${NODE["src/f.js"]}export const _step = 1;\n` +
        "export function successor(x) { return x + _step; }\n",
      "test/next.test.js": testFile(
        'import * as all from "../src/f.js";',
        'test("adds one", () => assert.equal(all.successor(1), 2));',
        'test("steps by one", () => assert.equal(all._step, 1));',
      ),
    }, "Count on");
    assert.deepEqual(task.required, ["adds one"]);
    assert.deepEqual(task.leftOut, { "steps by one": "private_name" });
    assert.equal(
      Deno.readTextFileSync(`${task.cwd}/tasks/t.md`),
      "Count on\n\n## Interface\n\n- `function successor(x)` (new; src/f.js)\n",
    );
  });
});

describe("what the oracle brings", () => {
  it("brings fixtures and helpers from anywhere, and takes away a fixture that the commit deletes", async () => {
    const start = {
      ...NODE,
      "cases/one.txt": "1 1",
      "cases/zero.txt": "0 0",
      "docs/pairs.md": "Pairs.\n",
    };
    const task = await taskFrom(start, {
      "src/f.js":
        'import fs from "node:fs";\nexport const f = (x) => x * fs.readFileSync("factor.txt", "utf8");\n',
      "factor.txt": "2",
      "fixtures/pairs.json": "[[1, 2], [3, 6]]",
      "cases/one.txt": null,
      "docs/pairs.md": "Doubled pairs.\n",
      "kit/load.js":
        'import fs from "node:fs";\nexport const pairs = JSON.parse(fs.readFileSync("fixtures/pairs.json"));\n',
      "test/f.test.js": testFile(
        'import { f } from "../src/f.js";',
        'import { pairs } from "../kit/load.js";',
        'test("doubles", () => pairs.forEach(([x, y]) => assert.equal(f(x), y)));',
        'test("fits the cases", () => fs.readdirSync("cases").forEach((name) => {',
        '  const [x, y] = fs.readFileSync(`cases/${name}`, "utf8").split(" ");',
        "  assert.equal(f(x), y);",
        "  assert.equal(f(1), 2);",
        "}));",
      ),
    });
    assert.deepEqual(task.hidden, ["fixtures/pairs.json", "kit/load.js", "test/f.test.js"]);
    assert.deepEqual((await loadBench(task.cwd)).task().milestones[0].oracle.remove, [
      "cases/one.txt",
    ]);
    const ownTests = NODE["test/f.test.js"].replace("f(1), 1", "f(1), 2");
    await checkWith(task, [{ files: { ...DOUBLE, "test/f.test.js": ownTests } }]);
  });

  it("never brings source that is named like a test", async () => {
    const task = await taskFrom(NODE, {
      "src/scale-spec.js": "export const FACTOR = 2;\n",
      "src/f.js":
        'import { FACTOR } from "./scale-spec.js";\nexport const f = (x) => FACTOR * x;\n',
      "test/f.test.js": NODE["test/f.test.js"].replace("f(1), 1", "f(1), 2"),
    });
    assert.deepEqual([task.hidden, task.required], [["test/f.test.js"], ["maps one"]]);
  });

  it("never brings the solution, though it is data or a program that only the tests name", async () => {
    const task = await taskFrom(NODE, {
      "schema/order.json": '{ "required": ["id"] }',
      "tools/half.js": "export const half = (x) => x / 2;\n",
      "samples/even.json": "[4]",
      "test/more.test.js": testFile(
        "const read = (path) => JSON.parse(fs.readFileSync(path));",
        'test("wants an id", () => assert.deepEqual(read("schema/order.json").required, ["id"]));',
        'test("divides", async () => {',
        '  const { half } = await import("../tools/half.js");',
        '  assert.equal(half(read("samples/even.json")[0]), 2);',
        "});",
      ),
    }, "Check orders, and divide");
    assert.deepEqual(task.hidden, ["samples/even.json", "test/more.test.js"]);
    assert.deepEqual(task.required, ["divides", "wants an id"]);
    assert.match(
      task.stderr,
      /need schema\/order.json, tools\/half.js, which is left to the worker/,
    );
  });
});
