import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { testId } from "../results/test_identity.ts";
import { parseCargoOutput } from "./report.ts";

const listed = (tests) => tests.map((test) => `${test.outcome} ${testId(test)}`);

describe("cargo test's output", () => {
  it("is not misread for what tests print", () => {
    const output = `     Running unittests src/lib.rs (target/debug/deps/calc-0a1b)

running 4 tests
test t::noisy ... from a child
ok
test t::bad ... from a child
FAILED
test t::later ... ignored, too slow
test t::panics - should panic ... ok

failures:

---- t::bad stdout ----
test t::made_up ... ok

failures:
    t::bad

test result: FAILED. 2 passed; 1 failed; 1 ignored

   Doc-tests calc

running 1 test
test src/lib.rs - f (line 1) ... ok
`;
    assert.deepEqual(listed(parseCargoOutput(output)), [
      "passed calc::t::noisy",
      "failed calc::t::bad",
      "skipped calc::t::later",
      "passed calc::t::panics",
    ]);
  });

  it("fails the tests of a program that dies, and gives none if nothing compiled", () => {
    const output =
      "  Running tests/a.rs (target/debug/deps/a-0a)\nrunning 2 tests\ntest x ... ok\n";
    assert.deepEqual(listed(parseCargoOutput(output)), [
      "failed tests/a.rs::x",
      "failed tests/a.rs::the program as a whole",
    ]);
    assert.equal(parseCargoOutput("error[E0425]: cannot find function `f`"), null);
  });
});
