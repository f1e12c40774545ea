import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { programsIn } from "./choose_toolchain.ts";

describe("a stated test command", () => {
  it("allows each program in it", () => {
    const programs = new Set(programsIn("make lib && A=1 go test 2>&1 | ./tap"));
    assert.deepEqual([...programs], ["make", "go", "A=1 go", "./tap"]);
  });
});
