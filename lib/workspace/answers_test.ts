import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { writeText } from "../system/files.ts";
import { tempFolder } from "../system/places.ts";
import { findAnswer, holdsSolution } from "./answers.ts";

const lines = (what, count) =>
  Array.from({ length: count }, (_, at) => `const ${what}${at} = compute(${at});`);
const SOLVED = lines("total", 6);
const HIDDEN = lines("check", 4);
const CONFIG = lines("option", 3);

function judge(files) {
  using root = tempFolder();
  const added = (path, text) =>
    `--- /dev/null\n+++ b/${path}\n@@ -0,0 +1,${text.length} @@\n${
      text.map((line) => `+${line}\n`).join("")
    }`;
  const reference = join(root.path, "sum.patch");
  writeText(
    reference,
    added("src/sum.ts", SOLVED) + added("src/config.ts", CONFIG) + added("README.md", HIDDEN),
  );
  writeText(join(root.path, "hidden/tests/sum.test.ts"), HIDDEN.join("\n"));
  const oracle = { files: [], overlay: "hidden/tests" };
  const task = { root: root.path, source: ["**"], milestones: [{ reference, oracle }] };
  const pack = join(root.path, "pack");
  for (const [path, text] of Object.entries(files)) writeText(join(pack, path), text.join("\r\n"));
  return [holdsSolution(pack, task), findAnswer(pack, Object.keys(files), task)];
}

describe("a task's answer in a pack", () => {
  it("is found after its file has moved and changed a little", () => {
    const later = [...SOLVED.slice(1).map((line) => `  ${line}`), ...lines("more", 20)];
    assert.deepEqual(judge({ "lib/math/sum.ts": later }), [true, "lib/math/sum.ts"]);
  });

  it("may be a hidden test, or one small file, which do not make the pack a copy of the repo", () => {
    assert.deepEqual(judge({ "sum.test.ts": HIDDEN }), [false, "sum.test.ts"]);
    assert.deepEqual(judge({ "config.ts": CONFIG }), [false, "config.ts"]);
  });

  it("is found in a built file of another name, and not in a page", () => {
    assert.deepEqual(judge({ "SKILL.md": SOLVED, "dist/cli.js": SOLVED }), [false, "dist/cli.js"]);
  });

  it("is not a file that shares only a name or a few lines, nor the docs of the change", () => {
    assert.deepEqual(judge({ "src/sum.ts": SOLVED.slice(4), "README.md": HIDDEN }), [
      false,
      undefined,
    ]);
  });
});
