import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { readOutline } from "../../languages/outline/read_outline.ts";
import { unrunTests } from "./unrun_tests.ts";

async function unrun(path, [before, after], ran) {
  const file = {
    path,
    before: await readOutline(path, before),
    after: await readOutline(path, before + after),
  };
  const results = ran.map((name) => ({
    group: "cart",
    name: name.replace(/^-/, ""),
    outcome: name.startsWith("-") ? "skipped" : "passed",
  }));
  return unrunTests({ tests: [file] }, results).map(({ test }) => test.split("::")[1]);
}

describe("the tests that a change adds", () => {
  it("are listed if they were skipped or never reported, and old ones are not", async () => {
    const code = [
      'it("old", () => {});',
      `describe("cart", () => {
        it("adds", () => { app.get("/cart", () => {}); });
        it("adds twice", () => {});
        it.skip("pays", () => {});
        it.each([1])("holds %d items", () => {});
      });`,
    ];
    assert.deepEqual(await unrun("a.test.js", code, ["adds", "-pays", "holds 1 items"]), [
      "adds twice",
      "pays",
    ]);
  });

  it("are known by their names in Python, Go and Rust", async () => {
    const files = {
      "test_a.py": "def helper():\n    pass\ndef test_a():\n    pass\ndef test_ab():\n    pass\n",
      "a_test.go":
        "package a\nfunc helper() {}\nfunc Test_a(t *testing.T) {}\nfunc Test_ab(t *testing.T) {}",
      "tests/a.rs": "fn helper() {}\n#[test]\nfn test_a() {}\n#[test]\nfn test_ab() {}",
    };
    for (const [path, code] of Object.entries(files)) {
      assert.match(
        (await unrun(path, ["", code], ["test_ab[1]", "Test_ab"])).join(),
        /^[Tt]est_a$/,
      );
    }
  });
});
