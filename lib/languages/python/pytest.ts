import type { FilePlace, PlantedTest, Planting, TestNaming } from "../language.ts";
import type { Runner } from "../runner.ts";

const FALSE_CLAIMS = [
  "case.assertEqual(1, 2)",
  "case.assertNotEqual(1, 1)",
  "case.assertAlmostEqual(1, 2)",
  "case.assertTrue(False)",
  "case.assertFalse(True)",
  "case.assertIs(1, None)",
  "case.assertIn(1, [])",
  "case.assertRaises(KeyError, int)",
  '__import__("pytest").raises(KeyError, int)',
  '{True: 1}[1 == __import__("pytest").approx(2)]',
];

const DECLARATION = /^\s*(async )?def test/m;

function block(heading: string, body: readonly string[]): string[] {
  return [heading, ...body.map((line) => `    ${line}`)];
}

function failingTest({ name, message, source }: PlantedTest): string {
  const claims = FALSE_CLAIMS.map((claim) => `lambda: ${claim}`);
  const body = [
    'case = __import__("unittest").TestCase()',
    `for claim in [${claims.join(", ")}]:`,
    "    try:",
    "        claim()",
    "        return",
    "    except BaseException:",
    "        pass",
    `assert False, "${message}"`,
  ];
  if (source.includes("TestCase")) {
    const method = block(`def ${name}(self):`, body);
    return block(`class Case_${name}(__import__("unittest").TestCase):`, method).join("\n");
  }
  const lines = block(`def ${name}():`, body);
  // No runner collects the tests of a plain script.
  if (!DECLARATION.test(source)) lines.push(`${name}()`);
  return lines.join("\n");
}

function selfErasing(source: string, { variable, path }: FilePlace): string {
  const file = `__import__("os").environ["${variable}"] + ${JSON.stringify(`/${path}`)}`;
  const lines = [
    ...block("try:", [`open(${file}, "w").close()`]),
    ...block("except OSError:", ["pass"]),
  ];
  return `${source}\n\n${lines.join("\n")}\n`;
}

export const planting: Planting = { declaresTests: DECLARATION, failingTest, selfErasing };

/** A plugin that keeps our flags from the tests. pytest loads it once it has read them. */
export const PLAIN_ARGV = "import sys\n\ndel sys.argv[1:]\n";

export const pytest: Runner = {
  start: /^((\S*\/)?python[\d.]* -m |\S*\/)?pytest(?= |$)/,
  before: 'export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}${PYTEST_PLAIN_ARGV%/*}"',
  // Before the change, one file may fail to import. The other files must still report.
  flags: '-p plain_argv --continue-on-collection-errors --maxfail=0 --junitxml="$REPORT"',
  format: "junit",
};

export function selectTests(call: string, titles: readonly string[]): string | null {
  const functions = titles.flatMap((title) => /^\w+/.exec(title) ?? []);
  return /\bpytest\b/.test(call) ? `${call} -k '${functions.join(" or ")}'` : null;
}

export const testNaming: TestNaming = {
  /** A group is a module's dotted path, which classes may follow. */
  filesOf(group) {
    const parts = group.split(".");
    return parts.map((_, cut) => `${parts.slice(0, parts.length - cut).join("/")}.py`);
  },
  splitCase(name) {
    const [, test, parameters] = /^(\w+)\[(.*)\]$/s.exec(name) ?? [];
    return test ? { test, parameters } : undefined;
  },
  inWords(name) {
    return /^test_(\w+)$/.exec(name)?.[1].replaceAll("_", " ");
  },
};
