import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { writeText } from "../../system/files.ts";
import { tempFolder } from "../../system/places.ts";
import { plantIn } from "./plant.ts";

const FILES = {
  "helper.js": "module.exports = {};",
  "a.test.js": 'test("other", () => {});',
  "b.test.js": 'it("adds (1)", () => {});',
};

const ADDS = { group: "", name: "sum > adds (1)" };

function planted(command: string, files = FILES, passed = [ADDS]) {
  using bench = tempFolder();
  for (const [path, text] of Object.entries(files)) {
    writeText(join(bench.path, "files", path), text);
  }
  const plant = plantIn({ command, overlay: "files", files: [] }, bench.path, passed);
  return plant && { ...plant, command: plant.oracle.command.replace(/test_\w{8}/g, "NAME") };
}

describe("a planted test", () => {
  it("goes at the end of its companion's file", () => {
    const [{ file, name }] = planted("jest").tests;
    assert.equal(file.path, "b.test.js");
    assert.match(file.edit("old;"), RegExp(`^old;\\n[^]*it\\("${name}"`));
  });

  it("goes into each file with a test that passed", () => {
    const { tests } = planted("jest", FILES, [ADDS, { group: "", name: "other" }]);
    assert.deepEqual(tests.map(({ file }) => file.path), ["a.test.js", "b.test.js"]);
  });

  it("is run with its companion alone, where the runner is known", () => {
    const [pattern, file] = ["'NAME|adds..1.'", `"$WORK"/b.test.js`];
    assert.equal(planted("tsc && vitest run").command, `tsc && vitest run -t ${pattern} ${file}`);
    assert.equal(
      planted("node --test b.test.js").command,
      `node --test-name-pattern=${pattern} --test b.test.js`,
    );
    assert.equal(planted("ava --tap").command, `ava --tap ${file}`);
    for (const whole of ["npm test", "jest | tee log"]) assert.equal(planted(whole).command, whole);
  });

  it("is not made in an unknown language", () => {
    assert.equal(planted("./run", { "run.sh": "true" }), null);
  });
});
