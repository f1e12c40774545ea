import assert from "node:assert/strict";
import { join } from "@std/path";
import { describe, it } from "@std/testing/bdd";
import { scratch } from "../../tests/support/flowbench.ts";
import { repoWith, treesAfter } from "../../tests/support/repos.ts";
import { writeFiles } from "../../tests/support/tiny_bench.ts";
import { loadBench } from "../bench/bench.ts";
import { walk } from "../system/files.ts";
import { git } from "../system/git/git.ts";
import { answerInRepo, answersInstalled, exceptOwn } from "./answers_in_reach.ts";

const lines = (word, count) =>
  Array.from({ length: count }, (_, index) => `export const ${word}${index} = compute(${index});\n`)
    .join("");

const [OLD, FIX, TEST] = [lines("old", 9), lines("fixed", 4), lines("expected", 4)];
const START = {
  "package.json": { name: "shop", version: "1.0.0" },
  "src/cart.js": OLD,
  "test/cart.test.js": lines("known", 9),
};
const HIDDEN = { "test/cart.test.js": START["test/cart.test.js"] + TEST };

/** The task of a change that follows these commits. */
async function taskAfter(history, change = { "src/cart.js": OLD + FIX }) {
  const { path, commits } = await repoWith({
    Start: START,
    ...history,
    Change: { ...change, ...HIDDEN },
  });
  const root = writeFiles(scratch("bench"), {
    "bench.jsonc": {},
    "tasks/t.md": "Fix it.",
    "tasks/t.jsonc": {
      repo: { git: path, commit: commits.at(-2) },
      oracle: { command: "true", overlay: "hidden/t" },
      requirements: [{ id: "R1" }],
    },
    "reference/t.patch": `${await git(path, ["diff", "--no-renames", "HEAD^", "HEAD"])}\n`,
  });
  writeFiles(join(root, "hidden/t"), HIDDEN);
  return (await loadBench(root)).task();
}

describe("the answer in a task's repo", () => {
  it("is found in build output that is ahead of the source", async () => {
    const task = await taskAfter({ Build: { "dist/bundle.js": OLD + FIX } });
    assert.match(await answerInRepo(task), /work copy holds the answer, in dist\/bundle\.js/);
  });

  it("is found in the history of a change that was reverted, wherever the file lay", async () => {
    for (const [path, text] of [["lib/cart.js", OLD + FIX], ...Object.entries(HIDDEN)]) {
      const task = await taskAfter({
        Try: { [path]: text },
        Revert: { [path]: START[path] ?? null },
      });
      assert.match(await answerInRepo(task), /history holds the answer.*cart(\.test)?\.js$/);
    }
  });

  it("is not code that the change moves, or a file that has only some of its lines", async () => {
    const sibling = { Add: { "src/order.js": lines("fixed", 3) } };
    assert.equal(await answerInRepo(await taskAfter(sibling)), undefined);
    const moved = { "src/cart.js": null, "src/basket.js": OLD + lines("fixed", 1) };
    assert.equal(await answerInRepo(await taskAfter({}, moved)), undefined);
  });
});

describe("the answer among installed files", () => {
  const withheld = async (files) => {
    const root = join(scratch("install"), "root");
    writeFiles(join(root, "node_modules"), files);
    return await answersInstalled(await taskAfter({}), root);
  };

  it("is known by its lines, or as a later release of the project", async () => {
    const found = await withheld({
      ".cache/a1b2.js": FIX,
      "tool/node_modules/shop/package.json": { version: "1.1.0" },
      "tool/node_modules/shop/min.js": "minified",
      "shop/package.json": { version: "0.9.0" },
      "shop/cart.js": OLD,
    });
    assert.deepEqual(found, [
      "node_modules/tool/node_modules/shop/min.js",
      "node_modules/.cache/a1b2.js",
    ]);
  });

  it("is not a worker's own package, which the installer copied", async () => {
    const root = writeFiles(scratch(), { "own/cart.js": FIX, "other/cart.js": OLD + FIX });
    const [own] = await treesAfter({ "vendor/own/cart.js": FIX });
    assert.deepEqual(await exceptOwn(walk(root), { root, own }), ["other/cart.js"]);
  });

  it("is not a few lines that many packages have", async () => {
    const common = Object.fromEntries(
      [..."abcd"].map((name) => [`${name}/${name}.js`, lines("fixed", 3)]),
    );
    assert.deepEqual(await withheld(common), []);
  });
});
