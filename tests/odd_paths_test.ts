import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { expectExit, flowbenchCommand } from "./support/flowbench.ts";
import { shellBench } from "./support/shell_workers.ts";

const TOO_LONG = "folder/".repeat(700);

describe("an input file", () => {
  it("that never ends is refused at the stated limit", async () => {
    const cwd = shellBench({ bare: "solve" });
    const command = ["sh", "-c", 'yes | "$@"', "sh", ...flowbenchCommand()];
    for (
      const args of [["analyze", "--table", "/dev/zero"], ["matrix", "/dev/urandom"], [
        "plan",
        "/dev/stdin",
      ]]
    ) {
      assert.match(
        (await expectExit(2, args, { cwd, command })).stderr,
        /over the limit of 16 MiB/,
      );
    }
  });
});

describe("a path that is too long for the system", () => {
  it("is refused as an argument, with the limit and no stack", async () => {
    const cwd = shellBench({ bare: "solve" });
    for (
      const args of [["init"], ["prep", "bare"], ["run", "bare", "--out"], ["analyze", "--table"]]
    ) {
      const { stderr } = await expectExit(2, [...args, TOO_LONG], { cwd });
      assert.match(stderr, /a path 4,095/);
      assert.doesNotMatch(stderr, /^\s+at /m);
    }
  });

  it("in the work copy does not cost the run its score", async () => {
    const nest =
      'for (let i = 0; i < 700; i++) { fs.mkdirSync("folder"); process.chdir("folder"); }';
    const cwd = shellBench({ bare: `solve; node -e '${nest} fs.writeFileSync("file", "")'` });
    const score = (await expectExit(0, ["run", "bare", "--json"], { cwd })).json();
    assert.deepEqual([score.passed, score.usd], [true, 1]);
  });
});
