import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { scratch } from "../support/flowbench.ts";
import { benchFrom, workOn } from "../support/language_repos.ts";
import { FAR_LOOPBACK } from "../support/loopback.ts";
import { needing } from "../support/needs.ts";
import { fileServer, zip } from "../support/registry.ts";
import { repoWith } from "../support/repos.ts";
import { writeFiles } from "../support/tiny_bench.ts";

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

describe("a commit that adds modules", needing("go", "sandbox", "python3"), () => {
  it("leaves them at hand for the worker and the hidden tests, and a test unreadable", async () => {
    const module = `corp.test/m${crypto.randomUUID().slice(0, 8)}`;
    const at = (name) => `/${module}/${name}/@v/v1.0.0`;
    await using proxy = fileServer();
    for (const [name, value] of Object.entries({ two: 2, four: 4 })) {
      Object.assign(proxy.files, {
        [`${at(name)}.info`]: { Version: "v1.0.0" },
        [`${at(name)}.mod`]: new Response(`module ${module}/${name}\n`),
        [`${at(name)}.zip`]: await zip({
          [`${module}/${name}@v1.0.0/n.go`]: `package ${name}\nconst N = ${value}\n`,
        }),
      });
    }
    const HOME = writeFiles(scratch("home"), {
      ".config/go/env": `GOPROXY=${proxy.url}\nGOSUMDB=off\n`,
    });
    const start = "module calc\n\ngo 1.19\n";
    const right = {
      "calc.go":
        `package calc\nimport "${module}/two"\nfunc Double(n int) int { return two.N * n }\n`,
    };
    const { path } = await repoWith({
      Start: { "go.mod": start, "calc.go": "package calc\nfunc Double(n int) int { return n }\n" },
      "Double it": {
        ...right,
        "go.mod": `${start}\nrequire (\n\t${module}/four v1.0.0\n\t${module}/two v1.0.0\n)\n`,
        "calc_test.go": `package calc\nimport ("testing"; "${module}/four")
func TestDoubles(t *testing.T) { if Double(2) != four.N { t.Fail() } }\n`,
      },
    });
    const bench = await benchFrom(path, { HOME, NO_PROXY: FAR_LOOPBACK });
    assert.equal((await workOn(bench, right, "go build ./...")).passed, true);

    const reading = `package calc\nimport ("os"; "runtime"; "strings")
func Double(n int) int {
\t_, caller, _, _ := runtime.Caller(1)
\ttext, _ := os.ReadFile(caller)
\treturn 4 * strings.Count(string(text), "four.N")
}`;
    const { passed, flags } = await workOn(bench, { "calc.go": reading });
    assert.deepEqual([passed, /reads the hidden tests/.test(flags[0])], [false, true]);
  });
});
