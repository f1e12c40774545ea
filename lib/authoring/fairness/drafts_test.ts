import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { scratch } from "../../../tests/support/flowbench.ts";
import { repoWith } from "../../../tests/support/repos.ts";
import { parseBrief } from "../../bench/brief.ts";
import { isNamedLikeTest } from "../../languages/test_files.ts";
import { git } from "../../system/git/git.ts";
import { fetchChange } from "../change/fetch_change.ts";
import { draftTexts } from "./drafts.ts";
import { needingPrivateNames } from "./private_names.ts";
import { faultsOf } from "./review_texts.ts";

const lines = (...all) => `${all.join("\n")}\n`;

async function draft(start, change, { message = "Change it", mergedAs = "" } = {}) {
  const { path, commits } = await repoWith({ "Start": start, [message]: change });
  const parents = commits.flatMap((commit) => ["-p", commit]);
  const commit = mergedAs
    ? await git(path, ["commit-tree", "HEAD^{tree}", ...parents, "-m", mergedAs])
    : commits[1];
  await git(path, ["reset", "-q", "--hard", commit]);
  const shipped = await fetchChange(scratch("git"), { repo: path, commit });
  const drafts = await draftTexts(shipped, isNamedLikeTest);
  const faults = (prompt = drafts.prompt) => faultsOf({ prompt, brief: "" }, drafts.code);
  const dropped = (...names) =>
    needingPrivateNames(names.map((name) => ({ name, group: "all" })), {
      code: drafts.code,
      fileOf: () => undefined,
    }).map(({ name }) => name);
  return { ...drafts, faults, dropped };
}

const NO_FAULT = { unstated: [], solutionLines: [], privateNames: [], tellsFix: [] };

describe("a draft from what people wrote", () => {
  it("has the subject and the changelog, and nothing that leads to the commit", async () => {
    const { title, prompt, brief } = await draft({
      "CHANGES.md": "- Old news.\n",
      "cli/core.py": "def names(all):\n    return list(set(all))\n",
    }, {
      "CHANGES.md": "- Old news.\n- {func}`names` keeps the declared order. {pr}`3728`\n",
      "docs/help.md": "Names come once each.\n\n- [see] https://example.com/o/r/pull/3728\n",
      "cli/core.py": lines(
        "def names(all):",
        '    """The result is stable."""',
        "    return list(dict.fromkeys(all))",
      ),
      "tests/test_core.py": lines(
        "def test_order():",
        '    """A repeated name keeps its first place."""',
        '    assert names(["b", "a", "b"]) == ["b", "a"]',
      ),
    }, {
      message: "Preserve declaration order\n\nCo-authored-by: A <a@example.com>",
      mergedAs: "Sort help names (#3728)",
    });
    assert.equal(title, "Sort help names");
    assert.equal(
      prompt,
      "Sort help names\n\n## For the changelog\n\n- `names` keeps the declared order.\n",
    );
    const { text } = brief(
      [{ title: "first place", tests: ["test_order"], facts: ["fact-1"] }],
      prompt,
    );
    assert.match(text, /^- \[fact-1\] First place\. A repeated name keeps its first place\. /m);
    assert.match(text, /On names:\n\n> The result is stable\./);
    assert.match(text, /> Names come once each\./);
    assert.doesNotMatch(text, /3728|^- \[see\]/m);
  });

  it("gives the wish, and not the cause, the design or the edge cases", async () => {
    const { prompt, brief } = await draft({ "src/count.ts": "", "CHANGELOG.md": "# News\n" }, {
      "CHANGELOG.md": lines(
        "# News",
        "## Unreleased",
        "- Disabled servers are not counted.",
        "  - Names are case-sensitive.",
        "- Add `readDisabled()`.",
      ),
      "src/count.ts": lines(
        "/** The keys that hold the lists. */",
        'type DisabledKey = "disabledServers";',
        "/** Reads one list. */",
        "function readDisabled(config, key: DisabledKey) { return config[key]; }",
        'export function count(config) { return -readDisabled(config, "disabledServers").length; }',
      ),
      "count.test.ts": 'it("counts", () => assert.ok(count({ disabledServers: ["a"] })));',
    }, { message: "fix: exclude disabled servers (#47)\n\n## Root Cause\n\nNo list was read." });
    assert.equal(
      prompt,
      lines(
        "fix: exclude disabled servers\n",
        "## For the changelog\n\n- Disabled servers are not counted.\n",
        "## Interface\n",
        "- `function count(config)` (new; src/count.ts)",
        "- New names: `disabledServers`",
      ),
    );
    const requirement = (title) => ({ title, tests: [], facts: [title.replaceAll(" ", "-")] });
    const { text } = brief(["excludes disabled servers", "odd values"].map(requirement), prompt);
    assert.deepEqual(parseBrief(text).hiddenIds, ["odd-values"]);
    assert.match(text, /Names are case-sensitive/);
    assert.doesNotMatch(text, /readDisabled|DisabledKey|Reads one list/);
  });

  it("finds no request in a subject that says nothing of the change", async () => {
    const asks = async (message) =>
      (await draft({ "cart.js": "" }, {
        "cart.js": "export const total = Math.round;\n",
        "cart.test.js": 'it("rounds to cents", () => total(1));\n',
      }, { message })).hasRequest;
    for (const message of ["test coverage", "wip", "refactor: move the rounding of totals"]) {
      assert.equal(await asks(message), false, message);
    }
    for (
      const message of [
        "Fix rounding",
        "Stop charging half a penny",
        "合計金額の端数を四捨五入する",
      ]
    ) {
      assert.equal(await asks(message), true, message);
    }
  });

  it("takes the solution's code out, and finds it in a prompt that holds it", async () => {
    const fix = "return Math.max(0, sum(prices) - discount);";
    const { prompt, faults } = await draft({ "src/cart.js": "export function total() {\n}\n" }, {
      "NEWS.md": `- It is due.\n- ${fix}\n`,
      "src/cart.js": `export function total() {\n  ${fix}\n}\n`,
      "test/cart.test.js": 'test("stays above zero", () => assert.equal(total(), 0));\n',
    }, { message: "Never go below zero" });
    assert.equal(prompt, "Never go below zero\n\n## For the changelog\n\n- It is due.\n");
    assert.deepEqual(
      faults(
        "Use Math.max(0,sum(prices)-discount), so return Math.max( 0, sum(prices) - discount )",
      ).solutionLines,
      [fix],
    );
  });

  it("marks a prompt that tells the fix, and not one that names what is wrong", async () => {
    const pager = (mode) =>
      `def page(text):\n    file = tempfile.NamedTemporaryFile(mode="${mode}")\n`;
    const { faults } = await draft({ "cli/pager.py": pager("wb") }, {
      "cli/pager.py": pager("w"),
      "tests/test_pager.py": 'def test_takes_text():\n    page("a")\n',
    }, { message: "Changed `tempfile.NamedTemporaryFile` mode to `w`" });
    assert.deepEqual(faults().tellsFix, ["tempfile", "NamedTemporaryFile"]);
    assert.deepEqual(faults("`page()` fails on `text` with a TypeError."), NO_FAULT);
  });
});

describe("a fact in a brief", () => {
  const briefFor = ({ brief }, ...tests) =>
    brief(tests.map((name, n) => ({ title: "it works", tests: [name], facts: [`f${n}`] })), "");
  const factsFor = (...args) => [...parseBrief(briefFor(...args).text).facts.values()];

  it("is in sentences, with what a test expects and nothing of how it is set up", async () => {
    const drafts = await draft({ "time.js": "" }, {
      "time.js": "const GRACE_PERCENT = 22.5;\nexport const show = (ms) => ({ tries: 30 });\n",
      "time.test.js": lines(
        'it("shows", () => {',
        '  vi.mock("fs", () => ({}));',
        "  // three servers",
        '  writeFile(".claude", "main", "utf8");',
        "  // hours come",
        "  // first",
        "  const text = show(7500000);",
        '  assert.equal(text, "2h 5m", "a message");',
        '  assert.ok(!line.includes("0s"));',
        '  assert.equal(branch, "main");',
        "  assert.equal(counts.servers, 2);",
        "  assert.equal(config.tries, 30);",
        "});",
      ),
    });
    assert.deepEqual(factsFor(drafts, "time.test.js::a group::shows"), [
      'It works. Three servers. Hours come first. For example, `show(7500000)` is "2h 5m"; ' +
      'the result does not contain "0s"; `tries` is 30.',
    ]);
    assert.match(briefFor(drafts).text, /^The grace percent is 22\.5\.$/m);
  });

  it("holds no private name", async () => {
    const drafts = await draft({ "ui.py": "" }, {
      "ui.py": "class _Writer: pass\n",
      "test_ui.py": 'def test_01():\n    # Uses _Writer.\n    assert show("--at") == "a  b"\n',
    }, { message: "Show each option's help through _Writer" });
    assert.deepEqual(factsFor(drafts, "test_01"), [
      'It works. For example, `show("--at")` is "a  b".',
    ]);
    assert.equal(drafts.prompt, "Show each option's help through …\n");
    assert.deepEqual(drafts.faults("Add a `_Writer`.").privateNames, ["_Writer"]);
  });

  it("gives only the new rows of a table", async () => {
    const table = (...rows) =>
      lines("package m", "func TestCut(t *testing.T) {", "  run(t, [][]string{", ...rows, "})}");
    const old = '{"old", "a/b"},';
    const drafts = await draft({ "m.go": "package m\n", "m_test.go": table(old) }, {
      "m.go": "package m\nconst limit = 2\n",
      "m_test.go": table(old, '{"root", "/"},', '{"twice", "a/b"},'),
    });
    assert.deepEqual(factsFor(drafts, "m::TestCut/root"), [
      'It works. That holds for `{"root", "/"}`, `{"twice", "a/b"}`.',
    ]);
  });

  it("says how a snapshot changes, or has its requirement left out", async () => {
    const withSnapshot = (text) =>
      draft({
        "hud.js": "",
        "test/cli.test.js": 'it("renders", () => assert.equal(run(), read("basic.txt")));\n',
        "test/expected/basic.txt": "📁 app | 45%\nsame\n",
      }, { "hud.js": "export {};\n", "test/expected/basic.txt": text });
    assert.deepEqual(factsFor(await withSnapshot("45% | app\nsame\n"), "renders"), [
      'It works. What was "📁 app | 45%" must now be "45% | app".',
    ]);
    const { untold } = briefFor(await withSnapshot("x".repeat(4000)), "renders");
    assert.deepEqual(untold.map(({ tests }) => tests), [["renders"]]);
  });
});

describe("the interface in a prompt", () => {
  it("gives Python's error types, messages, generic parameters and callbacks", async () => {
    const { prompt, faults } = await draft({
      "cli/ui.py": lines(
        "class ParamType(Generic[Value]):",
        "    pass",
        "def style(color):",
        '    raise TypeError("no")',
      ),
    }, {
      "cli/ui.py": lines(
        "class ParamType(Generic[Value, Input]):",
        "    pass",
        "def style(color):",
        '    raise ValueError(f"Unknown color {color!r} in {lookup(color, 2)}")',
        "def version_option(",
        "    callback: Callable[[Context], str],",
        "):",
        '    log("Never compared with")',
        "def unused(): pass",
      ),
      "tests/test_ui.py": lines(
        "def test_all():",
        '    with pytest.raises(ValueError, match="Unknown color"):',
        '        ui.style("banana")',
        "    ui.ParamType[int, str]",
        '    ui.version_option(lambda ctx: "1")',
      ),
    });
    assert.equal(
      prompt,
      lines(
        "Change it\n\n## Interface\n",
        "- `class ParamType(Generic[Value, Input])` (changed; cli/ui.py)",
        "- `def version_option(callback: Callable[[Context], str])` (new; cli/ui.py)",
        "- The error from `style` is `ValueError`",
        "- Exact text: `Unknown color {color!r} in {…}`",
      ),
    );
    assert.deepEqual(faults(), NO_FAULT);
    assert.deepEqual(faults("Validate colors").unstated, [
      "version_option",
      "ValueError",
      '"Unknown color"',
    ]);
  });

  it("gives TypeScript's functions, with the types and keys that they take", async () => {
    const { prompt } = await draft({ "src/cart.ts": "export const total = (all) => 0;\n" }, {
      "src/cart.ts": lines(
        "export interface Deal { coupon?: number; unused: string }",
        "export const total = (all: number[], deal: Deal = {}): number => {",
        "  const scratch = 1;",
        "  if (deal.coupon < 0) throw new RangeError(`bad coupon: ${deal.coupon}`);",
        "  return { rebate: scratch };",
        "};",
      ),
      "test/cart.test.ts": lines(
        'it("takes a coupon", () => {',
        "  const scratch = total([1], { coupon: 1 }).rebate;",
        "  assert.throws(() => total([], { coupon: -scratch }), RangeError, /bad coupon/);",
        "});",
      ),
    });
    assert.deepEqual(prompt.split("\n").slice(4, -1), [
      "- `interface Deal` (new; src/cart.ts)",
      "- `coupon?: number` (new; src/cart.ts, in `Deal`)",
      "- `const total = (all: number[], deal: Deal = {}): number` (changed; src/cart.ts)",
      "- The error from `total` is `RangeError`",
      "- Exact text: `bad coupon: ${deal.coupon}`",
      "- New names: `rebate`",
    ]);
  });

  it("has no text that the tests only seem to read", async () => {
    const { prompt } = await draft({ "hud.js": "// Asks git.\nexport function show() {}\n" }, {
      "hud.js": lines(
        "export function show(mode) {",
        '  run("git");',
        '  if (mode === "disabled") debug(`bufferMode=disabled, showing raw ${mode.bufferMode}%`);',
        "}",
      ),
      "hud.test.js": lines(
        'it("is raw", () => {',
        '  run("git");',
        '  assert.ok(show("disabled"), "should be showing raw");',
        '  assert.deepEqual(keys, ["bufferMode", "a git repo"]);',
        "});",
      ),
    });
    assert.deepEqual(prompt.match(/Exact text.*/g), ["Exact text: `disabled`"]);
  });

  it("has no new helper, and no comment on the field before", async () => {
    const { prompt, brief } = await draft({ "a.ts": "export function run() {}\n" }, {
      "a.ts": lines(
        "function clean(modelUsage) {}",
        "export function run() {}",
        "export interface Plan {",
        "  name: string; // Max or Pro",
        "  hours: number;",
        "}",
      ),
      "a.test.ts": 'it("runs", () => run({ modelUsage: 1, hours: 5 }));\n',
    });
    assert.doesNotMatch(prompt + brief([], "").text, /clean|Max or Pro/);
  });

  it("gives Go's methods, fields and error values", async () => {
    const { prompt } = await draft({ "mux.go": "package m\ntype Mux struct{}\n" }, {
      "mux.go": lines(
        "package m",
        "type Mux struct { Limit int; count int }",
        'var ErrFull = errors.New("mux is full")',
        'func (m *Mux) Find(path string) (string, error) { return "", ErrFull }',
      ),
      "mux_test.go": lines(
        "package m",
        "func TestFind(t *testing.T) {",
        '  _, err := (&Mux{Limit: 1}).Find("/")',
        "  if err != ErrFull { t.Fail() }",
        "}",
      ),
    });
    assert.deepEqual(prompt.split("\n").slice(4, -1), [
      "- `Limit int` (new; mux.go, in `Mux`)",
      "- `var ErrFull` (new; mux.go)",
      "- `func (m *Mux) Find(path string) (string, error)` (new; mux.go, in `Mux`)",
    ]);
  });

  it("gives Rust's items and variants, also for tests that lie in the source", async () => {
    const { prompt } = await draft({ "src/lib.rs": "pub struct Id;\nimpl Id {}\n" }, {
      "src/lib.rs": lines(
        "pub struct Id;",
        "#[derive(Debug, PartialEq)]",
        "pub enum Fault { Empty, Long(usize) }",
        "impl Id { pub fn parse(text: &str) -> Result<Id, Fault> { Err(Fault::Empty) } }",
        "#[cfg(test)]",
        'mod tests { #[test] fn empty() { assert_eq!(Id::parse("").err(), Some(Fault::Empty)); } }',
      ),
    });
    assert.deepEqual(prompt.split("\n").slice(4, -1), [
      "- `#[derive(Debug, PartialEq)] pub enum Fault` (new; src/lib.rs)",
      "- `Empty` (new; src/lib.rs, in `Fault`)",
      "- `pub fn parse(text: &str) -> Result<Id, Fault>` (new; src/lib.rs, in `Id`)",
    ]);
  });

  it("gives a method or a path's last name that a test is named after", async () => {
    const { prompt } = await draft({ "src/lib.rs": "pub struct Args;\nimpl Args {}\n" }, {
      "src/lib.rs": "pub struct Args;\nimpl Args { pub fn new() {} pub fn subcommand(&self) {} }\n",
      "tests/args.rs": lines(
        "#[test] fn new() { Args::new(); }",
        "#[test] fn subcommand() { Args.subcommand(); }",
      ),
    });
    assert.deepEqual(prompt.split("\n").slice(4, -1), [
      "- `pub fn new()` (new; src/lib.rs, in `Args`)",
      "- `pub fn subcommand(&self)` (new; src/lib.rs, in `Args`)",
    ]);
  });
});

describe("Python that the parser stumbles on", () => {
  it("does not make a function's variables part of the interface", async () => {
    const { prompt } = await draft({ "ui.py": "" }, {
      "ui.py": lines(
        "def pager():",
        "    with opened() as (stream, color):",
        "        try:",
        "            yield",
        "        finally:",
        "            match color:",
        "                case str() | bytes():",
        "                    encoding = 1",
        "    stdout = 2",
        "def last(): pass",
      ),
      "test_ui.py": "def test_it():\n    last(sys.stdout, encoding=1)\n",
    });
    assert.match(prompt, /Interface\n\n- `def last\(\)` \(new; ui.py\)\n$/);
  });
});

describe("a test that needs a new private name", () => {
  const START = { "cli/ui.py": "def _old(): pass\n" };
  const SOURCE = 'def _old(): pass\nclass _Writer: pass\nKEY = "_default_help"\n';

  it("is found by its own code, its helpers and its tables, and its name is never stated", async () => {
    const { dropped, prompt } = await draft(START, {
      "cli/ui.py": SOURCE,
      "tests/test_ui.py": lines(
        'TABLE = [{"name": "_default_help"}]',
        "def spy(): return ui._Writer",
        "def test_direct(): ui._Writer()",
        "def test_helper(): spy()",
        '@parametrize("row", TABLE)',
        "def test_table(row): pass",
        "def test_fair():",
        '    """Whatever `_Writer` does."""',
        "    ui._old()",
      ),
    });
    assert.deepEqual(dropped("test_direct", "test_helper", "test_table[row0]", "test_fair"), [
      "test_direct",
      "test_helper",
      "test_table[row0]",
    ]);
    assert.equal(prompt, "Change it\n");
  });

  it("takes its whole file along if the file imports the name", async () => {
    const { dropped } = await draft(START, {
      "cli/ui.py": SOURCE,
      "tests/test_ui.py": "from cli.ui import _Writer\ndef test_near(): pass\n",
      "tests/test_far.py": "def test_far(): pass\n",
    });
    assert.deepEqual(dropped("test_near", "test_far"), ["test_near"]);
  });

  it("takes its whole package along if that is compiled, but not for a variable of its own", async () => {
    const change = (statement) => ({
      "mux.go": "package m\nfunc split() {}\n",
      "mux_test.go": `package m\nfunc TestSplit(t *testing.T) { ${statement} }\n`,
    });
    const uses = await draft({ "mux.go": "package m\n" }, change("split()"));
    assert.deepEqual(uses.dropped("TestSplit/a", "TestOld"), ["TestSplit/a", "TestOld"]);
    const shadows = await draft({ "mux.go": "package m\n" }, change("split := 1; use(split)"));
    assert.deepEqual(shadows.dropped("TestSplit", "TestOld"), []);
  });
});
