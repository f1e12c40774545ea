import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { exists, readTextIfAny, remove, writeText } from "../../lib/system/files.ts";
import { expectExit, flowbenchCommand, scratch, start, until } from "../support/flowbench.ts";
import {
  assertAllPassed,
  costing,
  logOf,
  matrixBench,
  scoresIn,
  statusIn,
} from "../support/matrix.ts";
import { needing } from "../support/needs.ts";
import { hang, scriptedModel } from "../support/scripted_model.ts";
import { shellBench } from "../support/shell_workers.ts";
import { SOLVE } from "../support/tiny_bench.ts";

const MATRIX = ["matrix", "--jobs", "1"];

/** flowbench as "$@" in a line of bash, whose exit code is flowbench's. */
function inShell(line: string): string[] {
  return ["bash", "-c", `${line}; exit "\${PIPESTATUS[0]}"`, "bash", ...flowbenchCommand()];
}

function twoRuns(): string {
  return shellBench({ bare: "solve" }, { "matrix.txt": "bare 1-2\n" });
}

function assertWholeBill(cwd: string): void {
  assertAllPassed(cwd, ["bare-r1", "bare-r2"]);
  assert.deepEqual(Object.values(scoresIn(cwd)).map(({ usd, usd_po }) => usd + usd_po), [
    1.25,
    1.25,
  ]);
}

describe("a matrix whose log fails", () => {
  it("finishes after its reader has gone", async () => {
    const cwd = twoRuns();
    await expectExit(0, MATRIX, { cwd, command: inShell('"$@" 2>&1 | head -1') });
    assertWholeBill(cwd);
  });

  it(
    "finishes with stderr and matrix.log on a full disk, and catches the log up",
    needing("linux"),
    async () => {
      const cwd = twoRuns();
      Deno.symlinkSync("/dev/full", join(cwd, "matrix.log"));
      const { stdout } = await expectExit(0, MATRIX, { cwd, command: inShell('"$@" 2>/dev/full') });
      assert.match(stdout, /^2 of 2 scored; \$2\.50 spent/);
      assertWholeBill(cwd);
      remove(join(cwd, "matrix.log"));
      await expectExit(0, MATRIX, { cwd });
      assert.equal(logOf(cwd).length, 2);
    },
  );

  it(
    "finishes with stdout on a full disk, and says that its result was lost",
    needing("linux"),
    async () => {
      const cwd = twoRuns();
      const { stderr } = await expectExit(3, MATRIX, { cwd, command: inShell('"$@" >/dev/full') });
      assert.match(stderr, /stdout did not take its result/);
      assertWholeBill(cwd);
    },
  );

  it("keeps what was spent at a Ctrl-C that also ends tee", needing("linux"), async () => {
    const cwd = matrixBench("bare 1-2");
    let waiting = false;
    const wait = () => {
      waiting = true;
      return hang();
    };
    await using model = await scriptedModel({ worker: [costing(5.2, SOLVE), wait] });
    const command = ["setsid", ...inShell('trap : INT; "$@" 2>&1 | tee log')];
    const { pid, outcome } = await start(MATRIX, { cwd, model, command });
    await until(() => waiting);
    Deno.kill(-pid, "SIGINT");
    assert.equal((await outcome).code, 130);
    assert.deepEqual(Object.values(scoresIn(cwd)).map(({ end_reason, usd }) => [end_reason, usd]), [
      ["signal", 5.2],
    ]);
  });

  it("finishes after its terminal has hung up", needing("linux", "python3"), async () => {
    const cwd = matrixBench("bare 1");
    const notes = scratch();
    const hangUp = async () => {
      writeText(join(notes, "hang up"), "");
      await until(() => exists(join(notes, "hung up")));
      return costing(0.1, SOLVE);
    };
    await using model = await scriptedModel({ worker: [hangUp] });
    const command = ["python3", "-c", ON_A_TERMINAL, notes, ...flowbenchCommand()];
    await expectExit(0, MATRIX, { cwd, model, command, env: { TERM: "xterm" } });
    assert.match(readTextIfAny(join(notes, "hung up")), /0 of 1 scored, 1 running/);
    assertAllPassed(cwd, ["bare-r1"]);
    assert.equal((await statusIn(cwd)).usd_is_lower_bound, false);
  });
});

/**
 * Runs a command on a terminal of its own, closes that when told to, and notes what it had shown.
 */
const ON_A_TERMINAL = `
import os, pty, select, sys
notes, *command = sys.argv[1:]
pid, terminal = pty.fork()
if pid == 0:
    os.execvp(command[0], command)
shown = b""
while not (os.path.exists(notes + "/hang up") and b"1 running" in shown):
    if select.select([terminal], [], [], 0.05)[0]:
        shown += os.read(terminal, 65536)
os.close(terminal)
with open(notes + "/hung up", "wb") as note:
    note.write(shown)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
`;
