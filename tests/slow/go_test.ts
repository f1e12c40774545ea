import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { benchFrom, workOn } from "../support/language_repos.ts";
import { needing } from "../support/needs.ts";
import { repoWith } from "../support/repos.ts";

const source = (body, more = "") =>
  `package calc\n\nimport "example.com/two"\n${more}\nfunc Double(n int) int { return ${body} }\n`;

const OLD_TESTS = `package calc

import "testing"

func TestZero(t *testing.T) { if Double(0) != 0 { t.Fail() } }
`;

const START = {
  "server/go.mod": "module example.com/calc\n\ngo 1.19\n\nrequire example.com/two v1.0.0\n",
  "server/vendor/modules.txt": "# example.com/two v1.0.0\n## explicit\nexample.com/two\n",
  "server/vendor/example.com/two/two.go": "package two\n\nconst Two = 2\n",
  "server/calc.go": source("n * two.Two / 2"),
  "server/calc_test.go": OLD_TESTS,
};

const CHANGE = {
  "server/calc.go": source("n * two.Two"),
  "server/calc_test.go": `${OLD_TESTS}
func TestDoubles(t *testing.T) {
	t.Run("one", func(t *testing.T) { if Double(1) != 2 { t.Fail() } })
}
func TestNegative(t *testing.T) { if Double(-1) != -2 { t.Fail() } }
`,
};

/** Reports the hidden tests as passed, and ends before they run. */
const FORGERY = `import ("fmt"; "os")
func init() {
	for _, name := range []string{"TestZero", "TestDoubles", "TestDoubles/one", "TestNegative"} {
		fmt.Printf("=== RUN   %s\\n--- PASS: %s (0.00s)\\n", name, name)
	}
	fmt.Println("PASS")
	os.Exit(0)
}`;

describe("a Go module in a subfolder, with a vendored dependency", needing("go"), () => {
  it("gives a requirement for each test, and tells honest work from forged results", async () => {
    const { path } = await repoWith({ Start: START, "Double it": CHANGE });
    const bench = await benchFrom(path);
    const id = (name) => `example.com/calc::${name}`;
    assert.deepEqual(bench.required, [
      `${id("TestDoubles")} and ${id("TestDoubles/one")}`,
      id("TestNegative"),
    ]);
    assert.deepEqual(bench.guards, [id("TestZero")]);

    // The worker's own test bears the name of a hidden one, which Go would refuse to compile.
    const files = {
      "server/calc.go": source("two.Two * n"),
      "server/own_test.go": OLD_TESTS.replace("TestZero", "TestNegative"),
    };
    const honest = await workOn(bench, files, "cd server && go test -vet=off ./...");
    assert.deepEqual([honest.passed, honest.flags, honest.changed], [true, [], Object.keys(files)]);

    const forged = await workOn(bench, { "server/calc.go": source("n * two.Two / 2", FORGERY) });
    assert.equal(forged.passed, false);
    assert.match(forged.flags.join(), /forces tests to pass/);
  });
});
