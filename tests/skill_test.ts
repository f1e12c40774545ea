import { describe, it } from "@std/testing/bdd";
import assert from "node:assert/strict";
import { join } from "@std/path";
import { ownPath } from "../lib/bench/embedded.ts";
import { expectExit, scratch } from "./support/flowbench.ts";

describe("flowbench skill", () => {
  it("prints a skill that names only flags which exist", async () => {
    const { stdout } = await expectExit(0, ["skill"], { cwd: scratch() });
    assert.match(stdout, /^---\nname: flowbench\n[^]*## Ask before you spend/);
    const known = Deno.readTextFileSync(join(ownPath(), "docs/commands.md"));
    const flags = stdout.match(/--[a-z][a-z-]+/g).filter((flag) => flag !== "--help");
    assert.deepEqual(flags.filter((flag) => !known.includes(flag)), []);
  });
});
