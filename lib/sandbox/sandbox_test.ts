import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { scratch, until } from "../../tests/support/flowbench.ts";
import { needing } from "../../tests/support/needs.ts";
import { writeFiles } from "../../tests/support/tiny_bench.ts";
import { exists } from "../system/files.ts";
import { type Access, NO_ACCESS } from "./access.ts";
import { bubblewrap } from "./bubblewrap.ts";
import { canaryFault } from "./canary.ts";
import { capture } from "./capture.ts";
import { basicEnvironment } from "./environment.ts";
import { type Launch, launch } from "./launch.ts";
import { none } from "./none.ts";
import { isSandboxError } from "./registry.ts";
import type { Sandbox } from "./sandbox.ts";

const LIMIT = { seconds: 120 };

function shell(sandbox: Sandbox, script: string, more: Partial<Access> = {}): Launch {
  const cwd = scratch();
  const tmp = scratch("tmp");
  return {
    argv: ["/bin/sh", "-c", script],
    cwd,
    env: basicEnvironment({ home: tmp, tmp }),
    sandbox,
    access: { ...NO_ACCESS, write: [cwd, tmp], ...more },
  };
}

for (const [sandbox, needs] of [[none, needing()], [bubblewrap, needing("bwrap")]] as const) {
  describe(`a program in the sandbox "${sandbox.name}"`, needs, () => {
    it("gets its input and its folder, and gives its output and exit code", async () => {
      const spec = shell(sandbox, "cat; pwd; echo oops >&2; exit 7");
      const { code, stdout, output } = await capture({ ...spec, stdin: "hello\n" }, LIMIT);
      assert.equal(code, 7);
      assert.equal(stdout.trim(), `hello\n${spec.cwd}`);
      assert.match(output, /^oops$/m);
    });

    it("can finish its work after an interrupt", async () => {
      const script = "trap 'echo bill; exit 5' INT; echo ready; while :; do sleep 0.1; done";
      const lines: string[] = [];
      const child = launch(shell(sandbox, script), {
        stdout: (more) => lines.push(...more),
        stderr: () => {},
      });
      await until(() => lines.length > 0);
      child.interrupt();
      assert.equal(await child.finished, 5);
      assert.deepEqual(lines, ["ready", "bill"]);
    });

    // A child that lived on would hold the output open, and `capture` would not return.
    it("takes its children with it, at its end and at the time limit", async () => {
      const ended = await capture(shell(sandbox, "sleep 600 &"), LIMIT);
      assert.deepEqual([ended.code, ended.timedOut], [0, false]);
      const killed = await capture(shell(sandbox, "sleep 600 & sleep 600"), { seconds: 0.2 });
      assert.equal(killed.timedOut, true);
    });

    it("is ended if its output cannot be stored", async () => {
      const child = launch(shell(sandbox, "echo one; sleep 600"), {
        stdout: () => assert.fail("disk full"),
        stderr: () => {},
      });
      await assert.rejects(child.finished, /disk full/);
    });
  });
}

describe("bubblewrap", needing("bwrap"), () => {
  it("lets the deeper of a shown and a hidden path win", async () => {
    const root = writeFiles(scratch(), { "a": "1", "secret/b": "2", "secret/open/c": "3" });
    const access = {
      read: [root, join(root, "secret/open")],
      hide: [{ path: join(root, "secret"), except: "named" }],
    };
    const script = `cd ${root}; cat a secret/b secret/open/c; touch new`;
    const { stdout } = await capture(shell(bubblewrap, script, access), LIMIT);
    assert.equal(stdout.trim(), "13");
    assert.ok(!exists(join(root, "new")));
  });

  it("shows a folder under another path", async () => {
    const from = scratch();
    const mounts = [{ from, at: "/elsewhere", writable: true }];
    await capture(shell(bubblewrap, "touch /elsewhere/made", { mounts }), LIMIT);
    assert.ok(exists(join(from, "made")));
  });

  it("has errors that can be told from a program's", async () => {
    const mounts = [{ from: join(scratch(), "absent"), at: "/elsewhere", writable: false }];
    const ofSandbox = await capture(shell(bubblewrap, "true", { mounts }), LIMIT);
    const ofProgram = await capture(shell(bubblewrap, "cat absent"), LIMIT);
    assert.equal(isSandboxError(ofSandbox.output), true);
    assert.equal(isSandboxError(ofProgram.output), false);
  });
});

describe("the canary", () => {
  it("fails a sandbox that holds nothing", async () => {
    assert.equal(await canaryFault(none), "it let a canary through");
  });

  it("passes bubblewrap", needing("bwrap"), async () => {
    assert.equal(await canaryFault(bubblewrap), null);
  });
});
