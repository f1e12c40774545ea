import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { missingProgram } from "./run_check.ts";

describe("the program that a check could not start", () => {
  const commands = {
    "no-such": "no-such",
    "exec no-such": "no-such",
    "env no-such": "no-such",
    "/no/such": "/no/such",
  };
  const more = { "timeout 9 no-such": "no-such", "bash no-such.sh": "./no-such.sh", "false": null };
  for (
    const [command, program] of Object.entries({
      ...commands,
      ...Deno.build.os === "linux" && more,
    })
  ) {
    it(`is ${program} for \`${command}\``, () => {
      for (const shell of ["sh", "bash"]) {
        const { stderr } = new Deno.Command(shell, { args: ["-c", command] }).outputSync();
        assert.equal(missingProgram(new TextDecoder().decode(stderr)), program, shell);
      }
    });
  }
});
