import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { scratch } from "../../../tests/support/flowbench.ts";
import { writeFiles } from "../../../tests/support/tiny_bench.ts";
import { alwaysWritesReward, readReward } from "./reward.ts";

const rewardOf = (files: Record<string, string>, sources = ""): number | null =>
  readReward(writeFiles(scratch(), files), { sources, failed: false });

describe("a Harbor reward", () => {
  it("is a number, the key `reward`, or the lowest of several", () => {
    const texts = [
      "1.0\r\n",
      '{"reward": 1, "seconds": 0.2}',
      '{"a": 1, "b": 0.5}',
      "{}",
      "",
      "yes",
      "null",
      "1 of 3",
    ];
    assert.deepEqual(texts.map((text) => rewardOf({ "reward.json": text })), [
      1,
      1,
      0.5,
      null,
      null,
      null,
      null,
      null,
    ]);
    assert.equal(rewardOf({}), null);
  });

  it("stands after a failing exit code only if the script cannot have left it unwritten", () => {
    const both = "[ $rc = 0 ] && echo 1 > reward.txt\n[ $rc != 0 ] && echo 0 > reward.txt\n";
    const scripts = [
      both,
      `set -eu\n${both}`,
      `#!/bin/sh -e\n${both}`,
      `./app || exit 1\n${both}`,
      "./app && echo 1 > r",
    ];
    assert.deepEqual(scripts.map(alwaysWritesReward), [true, false, false, false, false]);
  });

  it("is never one that the worker's code can have left in the verifier's place", () => {
    assert.equal(rewardOf({ "reward.json": "1" }, "echo $ok > /logs/verifier/reward.txt"), null);
    assert.equal(rewardOf({ "reward.json": "1", "reward.txt": "0" }), 0);
    const folder = writeFiles(scratch(), { "one": "1" });
    Deno.symlinkSync("one", join(folder, "reward.txt"));
    assert.equal(readReward(folder, { sources: "", failed: false }), 0);
    assert.equal(
      readReward(writeFiles(scratch(), { "reward.txt": "1" }), { sources: "", failed: true }),
      null,
    );
  });
});
