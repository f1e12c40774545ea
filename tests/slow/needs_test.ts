import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { ownPath } from "../../lib/bench/embedded.ts";
import { runTool } from "../../lib/system/shell.ts";
import { scratch } from "../support/flowbench.ts";
import { needing } from "../support/needs.ts";
import { writeFiles } from "../support/tiny_bench.ts";

const TEST_FILE = `import { it } from "@std/testing/bdd";
import { needing } from "${join(ownPath(), "tests/support/needs.ts")}";
import { capture } from "${join(ownPath(), "lib/sandbox/capture.ts")}";
import { basicEnvironment } from "${join(ownPath(), "lib/sandbox/environment.ts")}";
import { cachePath } from "${join(ownPath(), "lib/system/places.ts")}";
import { bubblewrap } from "${join(ownPath(), "lib/sandbox/bubblewrap.ts")}";

it("runs pytest in the sandbox", needing("sandbox", "pytest"), async () => {
  const cwd = import.meta.dirname;
  const env = basicEnvironment({ home: cwd, tmp: cwd });
  const access = { write: [cwd], read: [], hide: [{ path: cachePath(), except: "toolchains" }], network: false };
  const argv = ["python3", "-m", "pytest", "--version"];
  const { code, output } = await capture({ argv, cwd, env, sandbox: bubblewrap, access }, { seconds: 120 });
  if (code !== 0) throw new Error(output);
});
`;

/** `deno task test` on one test, on a new machine with these programs and variables besides. */
async function onFreshMachine(programs: string[], variables: string[] = []) {
  const file = join(writeFiles(scratch(), { "one_test.ts": TEST_FILE }), "one_test.ts");
  const { code, stdout, stderr } = await runTool([
    join(ownPath(), "tools/fresh_machine.sh"),
    ...programs.flatMap((program) => ["--with", program]),
    ...["env", "NO_COLOR=1", ...variables, "deno", "task", "test", file],
  ], { cwd: ownPath() });
  return { code, output: stdout + stderr };
}

// The one test drives no binary, so none has to be compiled.
const NO_BINARY = "FLOWBENCH_TEST_BINARY=unused";

describe("deno task test on a fresh machine", needing("debian", "bwrap"), () => {
  it("skips what it cannot get, and ends by saying how to get it", async () => {
    const { code, output } = await onFreshMachine([], [NO_BINARY]);
    assert.equal(code, 0, output);
    assert.match(
      output,
      /1 ignored[^]*pytest: `apt install[^]*sandbox: `apt install.*\n.*one_test\.ts\n$/,
    );
  });

  it("skips nothing in CI", async () => {
    const { code, output } = await onFreshMachine([], [NO_BINARY, "CI=true"]);
    assert.equal(code, 1, output);
    assert.match(output, /1 failed/);
  });

  it(
    "brings bubblewrap and pytest into the cache where it can",
    needing("micromamba"),
    async () => {
      const { code, output } = await onFreshMachine(["apt-get", "micromamba"], [NO_BINARY]);
      assert.equal(code, 0, output);
      assert.match(output, /1 passed[^]*use bwrap from[^]*use pytest from/);
    },
  );
});
