import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { avoidClashes } from "./clashes.ts";

const rename = async (tests, source) =>
  Object.fromEntries(
    await avoidClashes(new Map(Object.entries(tests)), new Map([["a.go", `package a\n${source}`]])),
  );

describe("a name that Go's tests share with the source", () => {
  it("is changed wherever the tests of that package mean their own", async () => {
    const tests = {
      "a_test.go": 'package a\nfunc abs(n int) int { return p.abs + len("abs") }\nfunc init() {}',
      "b_test.go": "package a\nvar one = abs(1)",
      "c_test.go": "package a_test\nfunc abs() {}",
    };
    assert.deepEqual(await rename(tests, "func abs() {}\nfunc init() {}"), {
      "a_test.go": tests["a_test.go"].replace("abs", "abs_ofTests"),
      "b_test.go": "package a\nvar one = abs_ofTests(1)",
    });
  });

  it("is changed if the tests import it", async () => {
    const tests = { "a_test.go": 'package a\nimport (\n\t"os"\n\t"sort"\n)\nvar f = sort.Ints' };
    assert.deepEqual(await rename(tests, "func sort() {}"), {
      "a_test.go":
        'package a\nimport (\n\t"os"\n\tsort_ofTests "sort"\n)\nvar f = sort_ofTests.Ints',
    });
  });

  it("is left alone if the source has it only as a method", async () => {
    assert.deepEqual(
      await rename({ "a_test.go": "package a\nfunc abs() {}" }, "func (t T) abs() {}"),
      {},
    );
  });
});
