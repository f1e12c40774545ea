import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { ownPath } from "../lib/bench/embedded.ts";
import { expectExit, scratch } from "./support/flowbench.ts";
import { repoWith } from "./support/repos.ts";
import { writeFiles } from "./support/tiny_bench.ts";

/** flowbench, with one more entry in its registry of languages. */
const WITH_TOY = [
  Deno.execPath(),
  "run",
  "-A",
  "--no-check",
  "--config",
  join(ownPath(), "deno.json"),
  join(ownPath(), "tests/support/toy_language.ts"),
];

/** Toy's test runner. Each line of a `.check.toy` file is a test. */
const RUNNER = `
check() { count=$((count + 1)); [ "$2" = "$3" ] || printf 'not '; echo "ok $count - $1"; }
for file in lib/*.toy checks/*.check.toy; do . "./$file"; done
echo "1..$count"
`;

describe("a language that is added to the registry", () => {
  it("is all that `task add` needs to make a sound task in it", async () => {
    const oldTest = 'check "adds" "$(add 1 2)" 3\n';
    const add = "add() { echo $(($1 + $2)); }\n";
    const repo = await repoWith({
      "Start": {
        "toy.project": "",
        "toytest": RUNNER,
        "lib/math.toy": add,
        "checks/math.check.toy": oldTest,
      },
      "Multiply by two": {
        "lib/math.toy": `${add}twice() { echo $(($1 * 2)); }\n`,
        "checks/math.check.toy": `${oldTest}check "doubles" "$(twice 4)" 8\n`,
      },
    });
    const cwd = writeFiles(scratch("bench"), { "bench.jsonc": "{}" });
    const options = { cwd, command: WITH_TOY };

    const args = ["task", "add", "t", "--repo", repo.path, "--commit", "HEAD", "--json"];
    const added = await expectExit(0, args, options);
    const { toolchain, requirements, guards } = added.json();
    assert.equal(toolchain, "toy");
    assert.deepEqual(requirements.map(({ title }) => title), ["doubles"]);
    assert.deepEqual(guards, ["adds"]);
    assert.match(Deno.readTextFileSync(join(cwd, "tasks/t.md")), /Interface[^]*twice/);
    const taskFile = Deno.readTextFileSync(join(cwd, "tasks/t.jsonc"));
    assert.ok(taskFile.includes('"source": ["checks/**", "lib/**"]'), taskFile);

    await expectExit(0, ["task", "check"], options);
  });
});
