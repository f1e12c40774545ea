import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { scratch } from "../../tests/support/flowbench.ts";
import { writeFiles } from "../../tests/support/tiny_bench.ts";
import { NO_ACCESS } from "./access.ts";
import { capture } from "./capture.ts";
import { container } from "./container.ts";

const LIMIT = { seconds: 120 };
const OBJECTS = scratch("objects");
const VERIFIER = {
  argv: ["sh", "/tests/test.sh"],
  cwd: "/app",
  env: { WORD: "a b" },
  access: {
    ...NO_ACCESS,
    image: "alpine:3",
    read: [OBJECTS, "/usr/bin", "/usr/bin/env", "/no/such/path"],
    mounts: [{ from: "/copy", at: "/app", writable: true }],
  },
};

/** A stand-in for docker's client, which logs each call and runs the `case` arms. */
function standInClient(arms: string) {
  const folder = scratch();
  const log = join(folder, "calls");
  writeFiles(folder, { docker: `#!/bin/sh\necho "$*" >> ${log}\ncase $1 in ${arms} esac\n` });
  return {
    sandbox: container(join(folder, "docker")),
    calls: () => Deno.readTextFileSync(log).trim().split("\n"),
  };
}

describe("a container", () => {
  it("runs offline as our user, with only the given folders, and no variable in its arguments", async () => {
    const { sandbox, calls } = standInClient("");
    assert.equal((await sandbox.probe()).problem, null);
    await capture({ ...VERIFIER, sandbox }, LIMIT);
    const run = calls().at(-1);
    const valuesOf = (flag) =>
      [...run.matchAll(RegExp(`${flag} (.*?)(?= --)`, "g"))].map((m) => m[1]);
    assert.deepEqual(valuesOf("--network"), ["none"]);
    assert.deepEqual(valuesOf("--user"), [`${Deno.uid()}:${Deno.gid()}`]);
    assert.deepEqual(valuesOf("--volume").slice(1), [`${OBJECTS}:${OBJECTS}:ro`, "/copy:/app"]);
    assert.deepEqual(valuesOf("--env"), ["HOME=/tmp"]);
  });

  it("is removed when its program is killed", async () => {
    const { sandbox, calls } = standInClient("run) sleep 600 ;;");
    await capture({ ...VERIFIER, sandbox }, { seconds: 0.5 });
    assert.match(calls().at(-1), /^rm --force --volumes flowbench-/);
  });

  it("blames the engine, not the program, if it cannot start", async () => {
    const { sandbox } = standInClient("run) echo 'docker: no space left' >&2; exit 125 ;;");
    await assert.rejects(
      capture({ ...VERIFIER, sandbox }, LIMIT),
      /docker could not start alpine:3:\n.*no space left/,
    );
  });

  it("says so if its engine does not answer, or cannot pull the image", async () => {
    const { sandbox } = standInClient("*) exit 1 ;;");
    assert.match((await sandbox.probe()).problem, /docker does not answer/);
    await assert.rejects(sandbox.fetchImage("alpine:3"), /docker cannot pull alpine:3/);
  });
});
