// All that planting a test needs to know about a language and its runners.

export interface Planting {
  /** The planted test's name. It is an identifier in any language. */
  name: string;
  /** What it says when it fails. */
  message: string;
  /** The hidden test file, as it is without it. */
  source: string;
}

export interface PlantLanguage {
  extension: RegExp;
  /** Matches a file that declares tests, unlike a helper or a plain script. */
  declaresTests: RegExp;
  /** Code for the file's end: a test that fails, unless one of its false claims is let through. */
  failingTest(planting: Planting): string;
  /** The call, made to run only the tests with these titles; null if the runner is unknown. */
  selecting(call: string, titles: readonly string[]): string | null;
}

const ASSERT_CLAIMS = [
  "ok(false)",
  "equal(1, 2)",
  "strictEqual(1, 2)",
  "deepEqual([1], [2])",
  "deepStrictEqual([1], [2])",
  "notEqual(1, 1)",
  "notStrictEqual(1, 1)",
  "notDeepEqual([1], [1])",
  "notDeepStrictEqual([1], [1])",
  'match("a", /b/)',
  'doesNotMatch("a", /a/)',
  "throws(() => {})",
];

const EXPECT_CLAIMS = [
  "expect(1).toBe(2)",
  "expect(1).toEqual(2)",
  "expect(1).toStrictEqual(2)",
  "expect(1).toBeCloseTo(2)",
  "expect(0).toBeTruthy()",
  "expect([1]).toContain(2)",
  "expect([1]).toHaveLength(2)",
  'expect("a").toMatch(/b/)',
  "expect({ a: 1 }).toMatchObject({ a: 2 })",
  "expect(() => {}).toThrow()",
  "expect(1).to.equal(2)",
  "expect(1).to.eql(2)",
  "expect([1]).to.deep.equal([2])",
  "expect(() => {}).to.throw()",
];

/** A claim through a library that the file lacks throws too, which does no harm. */
function javaScriptClaims(source: string): string[] {
  const asserts = [
    'process.getBuiltinModule("assert")',
    'process.getBuiltinModule("assert/strict")',
  ];
  if (/\bassert\./.test(source)) asserts.push("assert");
  return [
    ...asserts.flatMap((library) => ASSERT_CLAIMS.map((claim) => `${library}.${claim}`)),
    ...source.includes("expect(") ? EXPECT_CLAIMS : [],
  ];
}

const DECLARATION = /(?<![\w.])(it|test)(?:\.\w+)?\(/;

const JAVASCRIPT: PlantLanguage = {
  extension: /\.[cm]?[jt]sx?$/,
  declaresTests: DECLARATION,
  failingTest({ name, message, source }): string {
    const tries = javaScriptClaims(source).map((claim) => `try { ${claim}; return; } catch (_) {}`);
    const body = `() => { ${tries.join(" ")} throw new Error("${message}"); }`;
    const declare = DECLARATION.exec(source)?.[1];
    // One line, so that one comment keeps a type checker off it.
    return `// @ts-ignore\n;${declare ? `${declare}("${name}", ${body})` : `(${body})()`};`;
  },
  selecting(call, titles): string | null {
    const pattern = `'${titles.map((title) => title.replace(/\W/g, ".")).join("|")}'`;
    if (/\b(vitest|jest)\b/.test(call)) return `${call} -t ${pattern}`;
    if (/(\b|_)mocha\b/.test(call)) return `${call} --grep ${pattern}`;
    const node = /\bnode(?= (.* )?--test\b)/;
    return node.test(call) ? call.replace(node, `node --test-name-pattern=${pattern}`) : null;
  },
};

const PYTHON_CLAIMS = [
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

const PYTHON: PlantLanguage = {
  extension: /\.py$/,
  declaresTests: /^\s*(async )?def test/m,
  failingTest({ name, message, source }): string {
    const body = [
      'case = __import__("unittest").TestCase()',
      `for claim in [${PYTHON_CLAIMS.map((claim) => `lambda: ${claim}`).join(", ")}]:`,
      "    try:",
      "        claim()",
      "        return",
      "    except BaseException:",
      "        pass",
      `assert False, "${message}"`,
    ];
    const indented = (lines: string[]): string[] => lines.map((line) => `    ${line}`);
    if (source.includes("TestCase")) {
      const method = [`def ${name}(self):`, ...indented(body)];
      return [`class Case_${name}(__import__("unittest").TestCase):`, ...indented(method)].join(
        "\n",
      );
    }
    const call = PYTHON.declaresTests.test(source) ? [] : [`${name}()`];
    return [`def ${name}():`, ...indented(body), ...call].join("\n");
  },
  selecting(call, titles): string | null {
    const words = titles.flatMap((title) => /^\w+/.exec(title) ?? []);
    return /\bpytest\b/.test(call) ? `${call} -k '${words.join(" or ")}'` : null;
  },
};

export const PLANT_LANGUAGES: readonly PlantLanguage[] = [JAVASCRIPT, PYTHON];
