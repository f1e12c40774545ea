import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { copyFiles, exists, remove, walk } from "../../lib/system/files.ts";
import { pathEntries, which } from "../../lib/system/places.ts";
import { signal } from "../../lib/system/processes.ts";
import { expectExit, readJson, scratch, start, until } from "../support/flowbench.ts";
import { fingerprint } from "../support/repos.ts";
import { shellBench } from "../support/shell_workers.ts";
import { writeFiles } from "../support/tiny_bench.ts";

/** A PATH whose git cannot store a work copy that has a file named `stuck`. */
function failingGit(): string {
  const git = `#!/bin/sh
for word; do case $word in --work-tree=*) [ -e "\${word#*=}/stuck" ] && echo 'no luck' >&2 && exit 1 ;; esac; done
exec '${which("git")}' "$@"
`;
  return [writeFiles(scratch("bin"), { git }), ...pathEntries()].join(":");
}

describe("a run that cannot be stored", () => {
  it("lets the matrix go on, and is rescued later with its credential taken out", async () => {
    const key = "sk-dummy-1234567890";
    const cwd = shellBench({ odd: "solve; env > stuck", bare: "solve" }, {
      "matrix.txt": "odd 1\nbare 1-2\n",
    });
    const XDG_CONFIG_HOME = writeFiles(scratch(), {
      "flowbench/settings.jsonc": { passEnv: ["MY_KEY"] },
    });
    const env = { PATH: failingGit(), XDG_CONFIG_HOME, MY_KEY: key };
    const stopped = await expectExit(1, ["matrix", "--jobs", "1"], { cwd, env });
    assert.match(
      stopped.output,
      /odd-r1 is kept but could not be scored[^]*no luck[^]*2 of 3 scored/,
    );

    // This shell lacks the key, and has a secret that is a word of the solution.
    const resumed = await expectExit(0, ["matrix"], { cwd, env: { OTHER_TOKEN: "stranger" } });
    assert.match(resumed.stdout, /^3 of 3 scored; \$3\.75 spent/);
    assert.equal(readJson(cwd, "runs/odd-r1/score.json").passed, true);
    assert.match(Deno.readTextFileSync(join(cwd, "work/odd-r1/stuck")), /^MY_KEY=\[redacted\]$/m);
    assert.deepEqual(
      walk(cwd).filter((path) => Deno.readTextFileSync(join(cwd, path)).includes(key)),
      [],
    );
  });
});

describe("a run that lacks evidence", () => {
  it("keeps its figures, and the missing file is named", async () => {
    const cwd = shellBench({ bare: "solve" });
    await expectExit(0, ["run", "bare"], { cwd });
    for (
      const file of ["turn-01.request.json", "turn-01.stream.jsonl", "po-01.json", "driver.json"]
    ) {
      const copy = scratch();
      copyFiles(join(cwd, "runs/bare-r1"), copy);
      remove(join(copy, file));
      const before = fingerprint(copy);
      for (const command of file === "driver.json" ? ["finalize"] : ["finalize", "reaccount"]) {
        assert.ok(
          (await expectExit(2, [command, copy], { cwd })).stderr.includes(`${file} is missing`),
        );
      }
      assert.deepEqual(fingerprint(copy), before);
    }
  });
});

describe("a copy of a run's folder", () => {
  it("is not finalized while the run goes on, and cannot be retagged", async () => {
    const cwd = shellBench({ bare: "solve; sleep 60" });
    const { pid, outcome } = await start(["run", "bare"], { cwd });
    await until(() => exists(join(cwd, "runs/bare-r1/turn-01.stream.jsonl")));
    const copy = scratch();
    copyFiles(join(cwd, "runs/bare-r1"), copy, ["meta.json", "turn-01.request.json"]);
    try {
      assert.match(
        (await expectExit(2, ["finalize", copy], { cwd })).stderr,
        /still being run by process/,
      );
      assert.match(
        (await expectExit(2, ["retag", copy, "--tag", "a", "--reason", "b"], { cwd })).stderr,
        /no runs\//,
      );
    } finally {
      signal(pid, "SIGINT");
    }
    assert.equal((await outcome).code, 130);
  });
});
