import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { ownPath } from "../lib/bench/embedded.ts";
import { expectExit, scratch } from "./support/flowbench.ts";
import { shellBench } from "./support/shell_workers.ts";
import { writeFiles } from "./support/tiny_bench.ts";

const own = (path) => JSON.stringify(join(ownPath(), path));

/** flowbench with one more sandbox, which only says that it was used. */
const WITH_TOY = `
import { main } from ${own("main.ts")};
import { none, watchedProcess } from ${own("lib/sandbox/none.ts")};
import { SANDBOXES } from ${own("lib/sandbox/registry.ts")};

SANDBOXES.unshift({
  ...none,
  name: "toy",
  enforces: true,
  wrap: (program, access) => {
    const say = \`echo "toy sandbox, network \${access.network}" >&2; export TOY=1; exec "$@"\`;
    return watchedProcess({ ...program, argv: ["sh", "-c", say, "sh", ...program.argv] });
  },
});
Deno.exit(await main(Deno.args));
`;

describe("a sandbox that is added to the registry", () => {
  it("holds the worker and the checks", async () => {
    const entry = join(writeFiles(scratch(), { "main.ts": WITH_TOY }), "main.ts");
    const config = join(ownPath(), "deno.json");
    const command = [Deno.execPath(), "run", "-A", "--no-check", "--config", config, entry];
    const cwd = shellBench({ worker: 'echo "TOY is $TOY" > seen.txt' });

    const score = (await expectExit(0, ["run", "worker", "--json"], { cwd, command })).json();

    const stored = (name) => Deno.readTextFileSync(join(cwd, "runs/worker-r1", name));
    assert.equal(score.isolation, "sandbox");
    assert.match(stored("post.diff"), /^\+TOY is 1$/m);
    assert.match(stored("hidden.txt"), /^toy sandbox, network false$/m);
  });
});
