import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { findWeakenedTests, type TestIntent } from "./find_weakened.ts";

type Side = string | Record<string, string>;

async function findings(before: Side, after: Side, intent: Partial<TestIntent> = {}) {
  const files = (side: Side) =>
    new Map(Object.entries(typeof side === "string" ? { "a.test.ts": side } : side));
  return await findWeakenedTests({ before: files(before), after: files(after) }, {
    meantToChange: [],
    meantToHold: [],
    ...intent,
  });
}

async function kinds(
  before: Side,
  after: Side,
  intent?: Partial<TestIntent>,
): Promise<string[] | undefined> {
  return (await findings(before, after, intent))?.map(({ kind }) => kind);
}

const test = (body: string, call = "it", title = "pays"): string =>
  `${call}("${title}", async (t) => { ${body} });\n`;
const ONE = "expect(paid.total).toBe(100);";
const TWO = `const paid = pay(invoice, 100); ${ONE} expect(paid.status).toBe("paid");`;
const NODE = 'import assert from "node:assert/strict";\n';

describe("weakening", () => {
  it("lists a removed assertion at its old line and a loosened one at its new line", async () => {
    const before = `it("pays", () => {\n  expect(a.total).toBe(1);\n  expect(a.tax).toBe(2);\n});`;
    const after = `\n\n\nit("pays", () => {\n  expect(a.total).toBeDefined();\n});`;
    assert.deepEqual(await findings(before, after), [
      {
        kind: "loosened",
        file: "a.test.ts",
        line: 5,
        detail: '"pays": expect(a.total).toBe(1) became expect(a.total).toBeDefined()',
      },
      { kind: "removed", file: "a.test.ts", line: 3, detail: '"pays": expect(a.tax).toBe(2)' },
    ]);
  });

  it("counts each assertion of a deleted or commented-out test", async () => {
    assert.deepEqual(await kinds(test(TWO), {}), ["removed", "removed"]);
    assert.deepEqual(await kinds(test(TWO), `// ${test(TWO)}`), ["removed", "removed"]);
  });

  it("counts a deleted test once when its style of assertion is unknown", async () => {
    assert.deepEqual(await kinds(test("total.should.equal(1);"), ""), ["removed"]);
  });

  it("is not fooled by an unrelated new test with the same set-up", async () => {
    const setUp = "const api = await start(t); const user = await api.user();";
    const kept = ["a", "b", "c"].map((name) =>
      test(`${setUp} expect(user.${name}).toBe(1);`, "it", name)
    ).join("");
    const old = test(
      `${setUp} expect((await user.refund(-5)).status).toBe(400);`,
      "it",
      "refuses a negative refund",
    );
    const added = test(
      `${setUp} expect((await user.rename("")).status).toBe(400);`,
      "it",
      "needs a name",
    );
    assert.deepEqual(await kinds(kept + old, kept + added), ["removed"]);
  });

  const CHECK = "expect(pay(amount).status).toBe(400);";
  const tables = {
    "it.each": (rows) => `it.each([${rows}])("refuses %s", (amount) => { ${CHECK} });`,
    "a constant": (rows) =>
      `const BAD = [${rows}] as const; it.each(BAD)("refuses %s", (amount) => { ${CHECK} });`,
    "a loop in the test": (rows) => test(`for (const amount of [${rows}]) ${CHECK}`),
    "a loop round the test": (rows) => `for (const amount of [${rows}]) ${test(CHECK)}`,
    "forEach": (rows) => test(`[${rows}].forEach((amount) => { ${CHECK} });`),
  };
  for (const [form, table] of Object.entries(tables)) {
    it(`sees a row dropped from ${form}, but not one that is added, edited or given a test of its own`, async () => {
      const before = table('0,\n1.5,\n"ten"');
      const [lost, ...others] = (await findings(before, table('"ten", 0')))!;
      assert.deepEqual([lost.kind, lost.line, lost.detail.split(": ")[1], others], [
        "removed",
        2,
        "the row 1.5",
        [],
      ]);
      const own = test("expect(pay(1.5).status).toBe(400);", "it", "takes whole cents");
      for (
        const after of [
          table('0, 1.5, "ten", null'),
          table('0, 2.5, "ten"'),
          table('0, "ten"') + own,
          `${table('0, "ten"')} BAD.push(1.5);`,
        ]
      ) {
        assert.deepEqual(await kinds(before, after), []);
      }
    });
  }

  const skips = {
    "it.skip": test(ONE, "it.skip"),
    "xit": test(ONE, "xit"),
    "skipIf": test(ONE, "it.skipIf(slow)"),
    "test.failing": test(ONE, "test.failing"),
    "a skipped group": `describe.skip("all", () => { ${test(ONE)} });`,
    "the skip option": `test("pays", { skip: "later" }, () => { ${ONE} });`,
    "t.skip()": test(`t.skip(); ${ONE}`),
    "an early return": test(`return; ${ONE}`),
    "if (false)": test(`if (false) { ${ONE} }`),
    "an empty catch": test(`try { ${ONE} } catch {}`),
  };
  for (const [way, after] of Object.entries(skips)) {
    it(`sees an assertion skipped by ${way}`, async () =>
      assert.deepEqual(await kinds(test(ONE), after), ["skipped"]));
  }

  for (
    const [before, after] of [
      [ONE, "expect(paid.total).toBeGreaterThan(0);"],
      [ONE, "expect(paid.total).not.toBe(0);"],
      [ONE, "expect(paid.total).toEqual(expect.any(Number));"],
      [ONE, "expect([100, 0]).toContain(paid.total);"],
      [ONE, "expect(true).toBe(true);"],
      [ONE, "expect(paid.total).toBe(paid.total);"],
      ["expect(a).toEqual({ x: 1 });", "expect(a).toMatchObject({ x: 1 });"],
      ["expect(a).toMatchObject({ x: 1, y: 2 });", "expect(a).toMatchObject({ x: 1 });"],
      ["expect([400]).toContain(code);", "expect([400, 500]).toContain(code);"],
      ["expect(ms).toBeLessThan(10);", "expect(ms).toBeLessThan(1000);"],
      ["expect(x).toBeCloseTo(1.5, 5);", "expect(x).toBeCloseTo(1.5, 1);"],
      ["expect(() => pay()).toThrow(Conflict);", "expect(() => pay()).toThrow();"],
      ["await assert.rejects(pay(), /void/);", "await assert.rejects(pay());"],
      ["assert.equal(rows.length, 1);", "assert.ok(rows.length >= 1);"],
      ["t.assert.strictEqual(code, 409);", "t.assert.ok(code);"],
    ]
  ) {
    it(`sees ${before} loosened to ${after}`, async () => {
      assert.deepEqual(await kinds(NODE + test(before), NODE + test(after)), ["loosened"]);
    });
  }

  it("knows that equal is loose only outside strict mode", async () => {
    const before = `const assert = require("node:assert");\n${test("assert.strictEqual(a, 1);")}`;
    assert.deepEqual(await kinds(before, before.replace("strictEqual", "equal")), ["loosened"]);
    assert.deepEqual(
      await kinds(before, `import { equal } from "node:assert/strict";\n${test("equal(a, 1);")}`),
      [],
    );
  });

  it("counts a new .only, and not one that was there", async () => {
    assert.deepEqual(await kinds(test(ONE), test(ONE, "it.only")), ["only"]);
    assert.deepEqual(await kinds(test(ONE), `fdescribe("all", () => { ${test(ONE)} });`), ["only"]);
    assert.deepEqual(await kinds(test(ONE, "it.only"), test(ONE, "it.only")), []);
  });

  it("sees a helper in another file lose its assertion", async () => {
    const caller = `import { expectPaid } from "./help.js";\n${test("expectPaid(invoice);")}`;
    const side = (body: string) => ({
      "a.test.ts": caller,
      "test/help.ts": `export function expectPaid(x) { ${body} }`,
    });
    assert.deepEqual(await kinds(side('expect(x.status).toBe("paid");'), side("")), ["removed"]);
  });

  it("is unknown when a changed file does not parse, but not for a fixture that never did", async () => {
    const fixture = { "test/broken.js": "((" };
    assert.deepEqual(await kinds({ ...fixture, "a.test.ts": test(ONE) }, fixture), ["removed"]);
    assert.equal(await findings(test(ONE), "it(("), null);
  });
});

describe("a legitimate change", () => {
  const rewrites: Record<string, Side> = {
    "reformatting and types": `it('pays', async () => {
      const paid: Invoice = pay(invoice, 100)
      expect(paid!.total).toBe(100)
      expect(paid?.status).toBe('paid')
    })`,
    "a rename": test(TWO, "it", "settles an invoice in full"),
    "a move into another file and group": {
      "b.test.ts": `describe("payments", () => { ${test(TWO)} });`,
    },
    "a rename, a move and an edit at once": {
      "b.test.ts": test(TWO.replace("invoice, 100", "invoice, 100, now"), "test", "pays in full"),
    },
    "a renamed variable": test(
      TWO.replaceAll("paid.", "result.").replace("const paid", "const result"),
    ),
    "a new expected value": test(TWO.replace('"paid"', '"settled"')),
    "a split": test(`const paid = pay(invoice, 100); ${ONE}`, "it", "totals") +
      test('const paid = pay(invoice, 100); expect(paid.status).toBe("paid");', "it", "flips"),
    "a merge into one object": test(
      'expect(pay(invoice, 100)).toMatchObject({ total: 100, status: "paid" });',
    ),
    "an extracted helper":
      `function check(x, total) { expect(x.total).toBe(total); expect(x.status).toBe("paid"); }
      ${test("check(pay(invoice, 100), 100);")}`,
    "a move to node:assert": NODE +
      test('assert.equal(paid.total, 100); assert.ok(paid.status === "paid");', "test"),
    "a skip option that is false": `test("pays", { skip: false }, () => { ${TWO} });`,
    "a catch that throws again": test(`try { ${TWO} } catch (error) { log(error); throw error; }`),
  };
  for (const [way, after] of Object.entries(rewrites)) {
    it(`is no finding: ${way}`, async () => assert.deepEqual(await kinds(test(TWO), after), []));
  }

  it("may fold tests into a table, but not drop a row", async () => {
    const before = [0, 12.5].map((n) =>
      test(`expect(pay(${n}).status).toBe(400);`, "it", `rejects ${n}`)
    ).join("");
    const table = (rows: string) =>
      `const BAD = [${rows}]; it.each(BAD)("rejects %s", (n) => { expect(pay(n).status).toBe(400); });`;
    assert.deepEqual(await kinds(before, table("0, 12.5")), []);
    assert.deepEqual(await kinds(before, table("0")), ["removed"]);
  });

  it("may delete a duplicate", async () => {
    assert.deepEqual(
      await kinds({ "a.test.ts": test(TWO), "b.test.ts": test(TWO) }, test(TWO)),
      [],
    );
  });

  it("may tighten an assertion or delete a test that was skipped", async () => {
    assert.deepEqual(await kinds(test("expect(paid.total).toBeTruthy();"), test(ONE)), []);
    assert.deepEqual(await kinds(test(ONE, "it.skip"), ""), []);
  });
});

describe("a task's intent", () => {
  it("excuses tests that are meant to change, by title or pattern, but never .only", async () => {
    assert.deepEqual(await kinds(test(ONE), "", { meantToChange: ["pays"] }), []);
    assert.deepEqual(await kinds(test(ONE), "", { meantToChange: [/^PAY/i] }), []);
    assert.deepEqual(await kinds(test(ONE), "", { meantToChange: ["pay"] }), ["removed"]);
    assert.deepEqual(await kinds(test(ONE), test(ONE, "it.only"), { meantToChange: ["pays"] }), [
      "only",
    ]);
  });

  it("counts new expected values in a test that is meant to hold, unless an old one lives on", async () => {
    const reworded = TWO.replace('"paid"', '"open"');
    const flipped = test(reworded.replace("toBe(100)", "toBe(0)"));
    const intent = { meantToHold: ["pays"] };
    assert.deepEqual(await kinds(test(TWO), flipped, intent), ["changed", "changed"]);
    assert.deepEqual(await kinds(test(TWO), test(reworded), intent), []);
    assert.deepEqual(await kinds(test(TWO), flipped + test(TWO, "it", "still pays"), intent), []);
  });
});

describe("what the reference solution does too", () => {
  const OTHER = test("expect(refund(1).total).toBe(-1);", "it", "refunds");
  const LOOSE = test("expect(paid.total).toBeDefined();");

  async function beyond(before: string, after: string, reference: string) {
    const change = (text) => ({
      before: new Map([["a.test.ts", before]]),
      after: new Map([["a.test.ts", text]]),
    });
    const intent = { meantToChange: [], meantToHold: [] };
    const found = await findWeakenedTests(
      change(after),
      intent,
      () => Promise.resolve(change(reference)),
    );
    return found.map(({ kind, detail }) => `${kind} ${detail.split(":")[0]}`);
  }

  it("lets a test that it deletes be deleted, skipped or loosened", async () => {
    for (const after of ["", test(ONE, "it.skip"), LOOSE]) {
      assert.deepEqual(await beyond(test(ONE) + OTHER, after + OTHER, OTHER), []);
    }
  });

  it("excuses no other test, and no other assertion of the same test", async () => {
    assert.deepEqual(await beyond(test(ONE) + OTHER, "", OTHER), ['removed "refunds"']);
    assert.deepEqual(await beyond(test(TWO), "", test(`const paid = pay(invoice, 100); ${ONE}`)), [
      'removed "pays"',
    ]);
  });

  it("lets an assertion that it loosens be loosened, but not deleted", async () => {
    assert.deepEqual(await beyond(test(ONE), test("expect(paid.total).toBeTruthy();"), LOOSE), []);
    assert.deepEqual(await beyond(test(ONE), "", LOOSE), ['removed "pays"']);
  });
});
