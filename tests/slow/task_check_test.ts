import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { loadBench } from "../../lib/bench/bench.ts";
import { ownPath } from "../../lib/bench/embedded.ts";
import { expectExit, scratch } from "../support/flowbench.ts";

describe("task check on the built-in bench", () => {
  for (const name of ["F1", "F2"]) {
    it(`shows that ${name} catches a wrong solution for each requirement, and accepts another right one`, async () => {
      const { findings } =
        (await expectExit(0, ["task", "check", name, "--json"], { cwd: scratch() })).json();
      assert.deepEqual(findings.filter(({ result }) => result !== "ok"), []);
      const texts = findings.map(({ text }) => text);
      for (const { id } of (await loadBench(ownPath())).task(name).milestones[0].requirements) {
        assert.ok(texts.includes(`fails exactly ${id}`), `no wrong solution fails ${id} alone`);
      }
      assert.ok(texts.includes("passes"), "no alternative solution");
    });
  }
});
