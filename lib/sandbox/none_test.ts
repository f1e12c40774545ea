import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { scratch, until } from "../../tests/support/flowbench.ts";
import { tempFolder } from "../system/places.ts";
import { startTimeOf } from "../system/processes.ts";
import { capture } from "./capture.ts";
import { basicEnvironment } from "./environment.ts";
import { none } from "./none.ts";

function runWith(tmp, code) {
  const env = basicEnvironment({ home: tmp, tmp });
  return capture({ argv: ["node", "-p", code], cwd: tmp, env, sandbox: none }, { seconds: 60 });
}

describe("a program with no sandbox", () => {
  it("takes along a child that left its process group", async () => {
    using tmp = tempFolder();
    const { stdout } = await runWith(
      tmp.path,
      `const child = child_process.spawn("sleep", ["60"], { detached: true, stdio: "ignore" });
      child.unref(), child.pid`,
    );
    assert.match(stdout, /^\d+/);
    await until(() => startTimeOf(parseInt(stdout)) === null, 20);
  });

  it("spares the user's other processes, if it shares their temp folder", async () => {
    const TMPDIR = scratch();
    const other = new Deno.Command("cat", { env: { TMPDIR }, stdin: "piped" }).spawn();
    await runWith(TMPDIR, "1");
    await other.stdin.close();
    assert.equal((await other.status).signal, null);
  });
});
