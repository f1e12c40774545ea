import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { scratch } from "../../../tests/support/flowbench.ts";
import { repoWith } from "../../../tests/support/repos.ts";
import { isNamedLikeTest } from "../../languages/test_files.ts";
import { git } from "../../system/git/git.ts";
import { fetchChange } from "../change/shipped_change.ts";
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

const NO_FAULT = { unstated: [], solutionLines: [], tellsFix: [] };

describe("a draft from what people wrote", () => {
  it("has the merged commits' messages and the changelog, and nothing that leads to the commit", async () => {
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
      "Sort help names\n\nPreserve declaration order\n\n" +
        "## For the changelog\n\n- `names` keeps the declared order.\n",
    );
    const text = brief([{ id: "R1", title: "order", tests: ["test_order"], facts: ["fact-1"] }]);
    assert.match(text, /^- \[fact-1\] order\. A repeated name keeps its first place\. /m);
    assert.match(text, /On names:\n\n> The result is stable\./);
    assert.match(text, /> Names come once each\./);
    assert.doesNotMatch(text, /3728|^- \[see\]/m);
  });

  it("takes the solution's code out, and finds it in a prompt that holds it", async () => {
    const fix = "return Math.max(0, sum(prices) - discount);";
    const { prompt, faults } = await draft({ "src/cart.js": "export function total() {\n}\n" }, {
      "src/cart.js": `export function total() {\n  ${fix}\n}\n`,
      "test/cart.test.js": 'test("stays above zero", () => assert.equal(total(), 0));\n',
    }, { message: `Never go below zero\n\n\`\`\`js\n\n${fix}\n\`\`\`\n\n- It is due.\n- ${fix}` });
    assert.equal(prompt, "Never go below zero\n\n- It is due.\n");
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
  const factsFor = ({ brief }, ...tests) => {
    const requirements = tests.map((name) => ({ title: "It", tests: [name], facts: ["f"] }));
    return [...brief(requirements).matchAll(/^- \[f\] (.*)$/gm)].map(([, text]) => text);
  };

  it("gives the texts of its own test and table, to the last space, and no private name", async () => {
    const drafts = await draft({ "ui.py": "" }, {
      "ui.py": "class _Writer: pass\n",
      "test_ui.py": lines(
        "def test_01():",
        '    patch("ui._Writer")',
        '    item = Item("--at", help="a\\r\\nb")',
        '    assert show(item) == """--at',
        'a  b"""',
        'ROWS = ["other"]',
        '@parametrize("row", ROWS)',
        "def test_02(row): show(row)",
      ),
    });
    assert.deepEqual(factsFor(drafts, "test_01", "test_02"), [
      String.raw`It. Texts that go in or come out: "--at", "a\r\nb"; "--at\na  b".`,
      'It. Texts that go in or come out: "other"; "row".',
    ]);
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
      'It. Cases: root. Texts that go in or come out: "root", "/"; "twice", "a/b".',
    ]);
  });

  it("does not take a test's title for one of its texts", async () => {
    const drafts = await draft({ "a.js": "" }, {
      "a.js": "export const cut = 1;\n",
      "a.test.js": 'it("cuts it", () => assert.equal(cut("a b"), "a"));\n',
    });
    assert.deepEqual(factsFor(drafts, "a.test.js::cuts it"), [
      'It. Texts that go in or come out: "a b", "a".',
    ]);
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
