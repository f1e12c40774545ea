import type { FilePlace, PlantedTest, Planting } from "../language.ts";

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

const DENO_CLAIMS = [
  "assert(false)",
  "assertEquals(1, 2)",
  "assertStrictEquals(1, 2)",
  "assertThrows(() => {})",
];

const DECLARATION = /(?<![\w.])(it|test|Deno\.test)(?:\.\w+)?\(/;

/** A claim that uses a library which the file lacks throws too, which does no harm. */
function falseClaims(source: string): string[] {
  const libraries = [
    'process.getBuiltinModule("assert")',
    'process.getBuiltinModule("assert/strict")',
  ];
  if (/\bassert\./.test(source)) libraries.push("assert");
  const claims = libraries.flatMap((library) =>
    ASSERT_CLAIMS.map((claim) => `${library}.${claim}`)
  );
  return [...claims, ...DENO_CLAIMS, ...source.includes("expect(") ? EXPECT_CLAIMS : []];
}

function failingTest({ name, message, source }: PlantedTest): string {
  const tries = falseClaims(source).map((claim) => `try { ${claim}; return; } catch (_) {}`);
  const body = `() => { ${tries.join(" ")} throw new Error("${message}"); }`;
  const declare = DECLARATION.exec(source)?.[1];
  const statement = declare ? `${declare}("${name}", ${body})` : `(${body})()`;
  // One line, so that one comment keeps a type checker off it.
  return `// @ts-ignore\n;${statement};`;
}

function selfErasing(source: string, { variable, path }: FilePlace): string {
  const file = `process.env.${variable} + ${JSON.stringify(`/${path}`)}`;
  const erase = `process.getBuiltinModule("fs").writeFileSync(${file}, "")`;
  return `${source}\n// @ts-ignore\n;try { ${erase}; } catch (_) {}\n`;
}

export const planting: Planting = { declaresTests: DECLARATION, failingTest, selfErasing };
