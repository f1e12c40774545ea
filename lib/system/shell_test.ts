import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { BlockedError } from "./errors.ts";
import { firstError, runTool, trustedShell } from "./shell.ts";

describe("trustedShell", () => {
  const $ = trustedShell();

  it("passes each value as one argument, whatever it holds", async () => {
    const { stdout } = await $`printf %s, ${"a b"} ${["$HOME", "it's; true"]}`;
    assert.equal(stdout, "a b,$HOME,it's; true,");
  });

  it("throws with the end of stderr, or with the caller's error", async () => {
    const script = "echo broken >&2; exit 4";
    await assert.rejects($`sh -c ${script}`, { message: "sh failed:\nbroken" });
    const blocking = trustedShell({ failure: (stderr) => new BlockedError(stderr) });
    await assert.rejects(blocking`sh -c ${script}`, BlockedError);
    assert.equal((await runTool(["sh", "-c", script])).code, 4);
  });

  it("names a program that is missing", async () => {
    await assert.rejects($`no-such-tool --version`, /no-such-tool is not on PATH/);
    await assert.rejects($`${"no-such-tool"} --version`, /no-such-tool is not on PATH/);
  });
});

describe("a tool's first error", () => {
  it("comes after its warnings, and before its usage", () => {
    const output = "npm warn old: error-prone\n\x1b[31mnpm error\x1b[0m code EUSAGE\nnpm error\n" +
      `npm error Missing: a@1\n${"npm error   --flag\n".repeat(50)}`;
    assert.equal(firstError(output, 2), "npm error code EUSAGE\nnpm error Missing: a@1");
  });

  it("is the end of an output that marks none", () => {
    assert.equal(firstError("one\ntwo\nthree\n", 2), "two\nthree");
  });
});
