import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { ownPath } from "../../lib/bench/embedded.ts";
import { startTimer } from "../../lib/system/clock.ts";
import { exists } from "../../lib/system/files.ts";
import { signal } from "../../lib/system/processes.ts";
import { scratch, until } from "../support/flowbench.ts";
import { writeFiles } from "../support/tiny_bench.ts";

const LIMIT_SECONDS = 4;

const sandboxModule = (name) => JSON.stringify(join(ownPath(), "lib/sandbox", name));

/** Runs a check that ends once the file `go` is there. */
const PROGRAM = `
import { capture } from ${sandboxModule("capture.ts")};
import { none } from ${sandboxModule("none.ts")};
const argv = ["sh", "-c", "touch started; until [ -e go ]; do sleep 0.1; done"];
const env = { PATH: Deno.env.get("PATH"), TMPDIR: Deno.cwd() };
const { code, timedOut } = await capture({ argv, cwd: Deno.cwd(), env, sandbox: none }, { seconds: ${LIMIT_SECONDS} });
console.log(JSON.stringify({ code, timedOut }));
`;

const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

describe("a time limit", () => {
  it("is not used up while flowbench is stopped", async () => {
    const cwd = writeFiles(scratch(), { "check.ts": PROGRAM });
    const args = ["run", "-A", "--no-check", "--config", join(ownPath(), "deno.json"), "check.ts"];
    const child = new Deno.Command(Deno.execPath(), { args, cwd, stdout: "piped" }).spawn();
    await until(() => exists(join(cwd, "started")));
    signal(child.pid, "SIGSTOP");
    await pause(LIMIT_SECONDS + 0.5);
    signal(child.pid, "SIGCONT");
    await pause(0.2);
    writeFiles(cwd, { go: "" });
    const { stdout } = await child.output();
    assert.deepEqual(JSON.parse(new TextDecoder().decode(stdout)), { code: 0, timedOut: false });
  });

  it("is reached, and not early, unless it is cancelled", async () => {
    const started = performance.now();
    startTimer(0.05, () => assert.fail("it was cancelled")).cancel();
    await new Promise((resolve) => startTimer(0.3, resolve));
    assert.ok(performance.now() - started >= 300);
  });
});
