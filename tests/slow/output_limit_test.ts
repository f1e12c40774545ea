import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { capture } from "../../lib/sandbox/capture.ts";
import { basicEnvironment } from "../../lib/sandbox/environment.ts";
import { none } from "../../lib/sandbox/none.ts";
import { readTextIfAny } from "../../lib/system/files.ts";
import { scratch, start } from "../support/flowbench.ts";
import { needing } from "../support/needs.ts";
import { shellBench } from "../support/shell_workers.ts";

const MEBIBYTE = 1024 * 1024;

/** Runs a worker that solves the task and then runs `line`. */
async function flood(line: string) {
  const cwd = shellBench({ bare: `solve; ${line}` });
  const { pid, outcome } = await start(["run", "bare", "--json"], { cwd });
  let peakMiB = 0;
  const timer = setInterval(() => {
    const kibibytes = /VmHWM:\s*(\d+)/.exec(readTextIfAny(`/proc/${pid}/status`) ?? "")?.[1] ?? 0;
    peakMiB = Math.max(peakMiB, Number(kibibytes) / 1024);
  }, 100);
  const { code, output, json } = await outcome.finally(() => clearInterval(timer));
  assert.equal(code, 0, output);
  const stored = ["stream.jsonl", "stderr"].map((name) =>
    Deno.statSync(join(cwd, `runs/bare-r1/turn-01.${name}`)).size
  );
  return { score: json(), peakMiB, storedMiB: (stored[0] + stored[1]) / MEBIBYTE };
}

describe("a worker that prints without end", needing("linux"), () => {
  const FLOODS = {
    "on one line": "tr '\\0' x </dev/zero",
    "in short lines": "yes",
    "on stderr": `yes ${"x".repeat(999)} >&2`,
  };
  for (const [how, line] of Object.entries(FLOODS)) {
    it(`${how} is ended at the limit and scored as it stands, in less memory than it printed`, async () => {
      const { score, peakMiB, storedMiB } = await flood(line);
      assert.deepEqual([score.status, score.end_reason, score.passed], [
        "scored",
        "output_limit",
        true,
      ]);
      assert.deepEqual([score.caps, score.usd], [["output_limit"], null]);
      assert.ok(storedMiB < 513, `${storedMiB} MiB is stored`);
      assert.ok(peakMiB > 0 && peakMiB < 450, `${peakMiB} MiB of memory`);
    });
  }
});

describe("a check", () => {
  function check(line: string) {
    const cwd = scratch();
    const env = basicEnvironment({ home: cwd, tmp: cwd });
    return capture({ argv: ["/bin/sh", "-c", line], cwd, env, sandbox: none }, {
      seconds: 600,
    });
  }

  it("that prints without end is ended at the limit, and its log says so", async () => {
    const { code, timedOut, output } = await check("cat /dev/zero");
    assert.deepEqual([code, timedOut], [137, false]);
    assert.ok(output.endsWith("ended for printing more than 512 MiB or 5 million lines\n"));
    assert.ok(output.length <= 8_000_000);
  });

  it("keeps a report on stdout whole, with 20 MB of noise in it", async () => {
    const { stdout } = await check(
      `echo ok 1; yes '# ${"x".repeat(97)}' | head -200000; echo 1..1`,
    );
    assert.deepEqual([stdout.slice(0, 5), stdout.length], ["ok 1\n", 20_000_010]);
  });
});
