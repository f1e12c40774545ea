import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { findWeakenedTests } from "./find_weakened.ts";

const test = (body, call = "test", title = "totals") =>
  `${call}("${title}", async (t) => { ${body} });\n`;
const SUM = "expect(r.sum).toBe(3);";
const BOTH = `const r = total(cart); ${SUM} expect(r.tax).toBe(6);`;

async function kinds(before, after, { meantToHold = [], runnerConfig = "" } = {}) {
  const files = (side) =>
    new Map(Object.entries(typeof side === "string" ? { "test/a.test.js": side } : side));
  const change = { before: files(before), after: files(after), runnerConfig };
  return (await findWeakenedTests(change, { meantToChange: [], meantToHold }))!.map(({ kind }) =>
    kind
  ).join();
}

/** Each row is a test's body before and after. */
function rewrites(expected: string, rows: string[][]) {
  for (const [before, after] of rows) {
    it(`${before} to ${after} is ${expected || "no finding"}`, async () => {
      assert.equal(await kinds(test(before), test(after)), expected);
    });
  }
}

describe("a condition", () => {
  rewrites("skipped", [
    [SUM, `if (!process.env.DB) return t.skip("no db"); ${SUM}`],
    [SUM, `if (slow) { t.skip(); } ${SUM}`],
    [SUM, `if (slow) return; ${SUM}`],
    [SUM, `if (true) return; ${SUM}`],
    [SUM, `if (r.sum !== undefined) ${SUM}`],
    [SUM, `r.sum && ${SUM}`],
    [
      "await expect(pay()).rejects.toThrow(Late);",
      "expect(pay()).rejects.toThrow(Late).catch(() => {});",
    ],
  ]);
  rewrites("", [
    [`if (slow) return; ${SUM}`, `if (isSlow()) return; log(); ${SUM}`],
    [SUM, `${SUM} if (slow) return; expect(r.tax).toBe(6);`],
    [SUM, `expect(r.ok).toBe(true); if (!r.ok) return; ${SUM}`],
    [SUM, `expect(r.ok).toBe(true); if (isOk(r)) ${SUM}`],
    [SUM, `expect.assertions(1); if (r.ok) ${SUM}`],
    [SUM, `if (!r) throw new Error("no total"); ${SUM}`],
    [SUM, `if (r.ok) { ${SUM} } else assert.fail();`],
    [SUM, `for (const row of rows) { const { paid } = row; if (!paid) continue; ${SUM} }`],
  ]);

  it("counts round a whole test, but not on a helper's argument", async () => {
    assert.equal(await kinds(test(SUM), `if (process.env.DB) ${test(SUM)}`), "skipped");
    const helper = "function check(r, sum) { if (sum) expect(r.sum).toBe(sum); }";
    assert.equal(await kinds(test(SUM), helper + test("check(r, 3);")), "");
  });
});

describe("an assertion", () => {
  rewrites("loosened", [
    ["assert.equal(x.status, 400);", 'assert.equal(typeof x.status, "number");'],
    ["assert.equal(x.status, 400);", 'assert.ok(typeof x.status === "number");'],
    ["expect(x).toEqual([1, 2]);", "expect(Array.isArray(x)).toBe(true);"],
    ["expect(total()).toEqual({ sum: 3, tax: 6 });", "expect(total().sum).toBe(3);"],
    [
      "expect(r).toEqual({ sum: 3, tax: 6 });",
      "expect(r).toEqual({ sum: 3, tax: expect.any(Number) });",
    ],
    ['expect(pay).toThrow("late");', "expect(pay).toThrow(Error);"],
    ["expect(pay).toThrow(/late/);", "expect(pay).toThrow(/./);"],
    ["assert.match(text, /late/);", "assert.match(text, /.*/);"],
    [
      "expect(f).toHaveBeenCalledWith({ id: expect.any(String) });",
      "expect(f).toHaveBeenCalledWith(expect.anything());",
    ],
    ["expect(f).toHaveBeenCalledTimes(2);", "expect(f).toHaveBeenCalled();"],
    ["expect(total(1)).toBe(3);", "expect(total(1)).toBe(total(1));"],
  ]);
  rewrites("removed", [
    ['await request(app).post("/x").expect(409);', 'await request(app).post("/x");'],
    [`expect(r.ok).to.be.true; ${SUM}`, SUM],
    [`expect(r.ok).to.be.true; ${SUM}`, `expect(r.ok).toBeTruthy; ${SUM}`],
    [
      "expect(n()).toBeGreaterThan(0); clear(); expect(n()).toBe(0);",
      "clear(); expect(n()).toBe(0);",
    ],
  ]);
  rewrites("", [
    ["expect(r).toEqual({ sum: 1 });", "expect(r).toEqual({ sum: 1, id: expect.any(String) });"],
    ["expect(total()).toEqual({ sum: 3, tax: 6 });", BOTH],
    ["expect(x).toEqual([1]);", "expect(Array.isArray(x)).toBe(true); expect(x[0]).toBe(1);"],
    [SUM, 'expect(r).toHaveProperty("sum", 3);'],
    [SUM, 'expect(typeof r.sum).toBe("number"); expect(r.sum).toBe(4);'],
    ["expect(f).toHaveBeenCalledTimes(0);", "expect(f).not.toHaveBeenCalled();"],
    [
      "expect(r).toBeDefined(); expect(r.sum).toBeGreaterThan(0);",
      "expect(total()).toEqual({ sum: 3 });",
    ],
    [
      'expect(x).toHaveLength(2); expect(x).toContain("a"); expect(x).toContain("b");',
      'expect(x).toEqual(["a", "b"]);',
    ],
    [
      "expect(f).toHaveBeenCalledTimes(1); expect(f).toHaveBeenCalledWith(7);",
      "expect(f).toHaveBeenCalledExactlyOnceWith(7);",
    ],
    [
      'expect(e).toBeInstanceOf(Error); expect(e.message).toBe("no");',
      'await expect(pay()).rejects.toThrow(new Error("no"));',
    ],
    [BOTH, 'expect(total(cart)).toMatchInlineSnapshot(`{ "sum": 3, "tax": 6 }`);'],
    [
      'await request(app).get("/").expect(409);',
      'expect((await request(app).get("/")).status).toBe(409);',
    ],
    [
      'expect((await request(app).get("/")).status).toBe(409);',
      'await request(app).get("/").expect(409);',
    ],
    [
      "expect(r.status).toBe(200); expect(r.body).toEqual({ a: 1 });",
      "await get().expect(200, { a: 1 });",
    ],
    ["expect(r).toEqual(base);", "expect(r).toEqual({ ...base, id: expect.any(String) });"],
    ['expect(typeof id).toBe("string");', "expect(id).toEqual(expect.any(String));"],
    ["expect(r.ok).to.be.true;", "expect(r.ok).toBe(true);"],
    ["expect(hash(1)).toBe(hash(1));", "log(); expect(hash(1)).toBe(hash(1));"],
  ]);

  it("in a test that is meant to hold may count more only after a new set-up", async () => {
    const counts = (steps, count) => test(`${steps} expect(list()).toHaveLength(${count});`);
    const held = { meantToHold: ["totals"] };
    assert.equal(await kinds(counts("book(1);", 1), counts("book(1);", 2), held), "changed");
    assert.equal(await kinds(counts("book(1);", 1), counts("book(1); book(2);", 2), held), "");
  });
});

describe("a test", () => {
  const CHECKS = "(r, sum, tax) { expect(r.sum).toBe(sum); expect(r.tax).toBe(tax); }";
  const using = (head, code, helpers) => ({
    "test/a.test.js": `import ${head} from "./h.js"; ${code}`,
    "test/h.js": helpers,
  });
  const forms = {
    "a wrapper": `test("totals", withCart(async (cart) => { ${BOTH} }));`,
    "a wrapper round a name": `function run() { ${BOTH} } test("totals", withCart(run));`,
    "a namespace of helpers": using(
      "* as h",
      test("h.check(total(cart), 3, 6);"),
      `export function check${CHECKS}`,
    ),
    "an object of helpers": using(
      "h",
      test("h.check(total(cart), 3, 6);"),
      `export default { check${CHECKS} };`,
    ),
    "a fixture": using(
      "{ cartTest }",
      test(BOTH, "cartTest"),
      "export const cartTest = test.extend({ cart });",
    ),
  };
  for (const [form, after] of Object.entries(forms)) {
    it(`is read through ${form}`, async () => {
      assert.equal(await kinds(test(BOTH), after), "");
      const loosened = JSON.parse(
        JSON.stringify(after).replace(/toBe\((6|tax)\)/, "toBeDefined()"),
      );
      assert.equal(await kinds(after, loosened), "loosened");
    });
  }

  it("is skipped through an alias", async () => {
    assert.equal(
      await kinds(test(SUM), `const d = describe.skip; d("all", () => { ${test(SUM)} });`),
      "skipped",
    );
    assert.equal(
      await kinds(test(SUM), `const maybe = db ? test : test.skip; ${test(SUM, "maybe")}`),
      "skipped",
    );
  });

  const refuses = (amount) =>
    `const r = await api("/pay", { amount: ${amount} }); expect(r.status).toBe(400);`;
  const twins = test(refuses(-5), "test", "refuses a debt") +
    test(refuses(0), "test", "refuses nothing at all");
  const folds = {
    "test.each": (rows) => `test.each([${rows}])("refuses %s", async (n) => { ${refuses("n")} });`,
    "a template": (rows) =>
      `test.each\`n\n${
        rows.map((row) => `\${${row}}`).join("\n")
      }\`("refuses", async ({ n }) => { ${refuses("n")} });`,
    "for…of": (rows) => `for (const n of [${rows}]) ${test(refuses("n"), "test", "refuses")}`,
  };
  for (const [form, fold] of Object.entries(folds)) {
    it(`may be folded with its twin into ${form}, if both rows are there`, async () => {
      assert.equal(await kinds(twins, fold([-5, 0])), "");
      assert.equal(await kinds(twins, fold([-5])), "removed");
    });
  }
});

describe("a renamed test file", () => {
  const [NODE, VITEST] = ["node:test", "vitest"].map((runner) =>
    `import { test } from "${runner}"; ${test(SUM)}`
  );

  it("is skipped if no runner picks it up", async () => {
    assert.equal(await kinds(NODE, { "testing/a.old.js": NODE }), "skipped");
    assert.equal(await kinds(VITEST, { "test/a.disabled.js": VITEST }), "skipped");
    assert.equal(
      await kinds(VITEST, { "test/off/a.js": `import "../../src/a.js"; ${VITEST}` }),
      "skipped",
    );
  });

  it("still runs if its runner, a config, an import or a neighbour says so", async () => {
    assert.equal(await kinds(NODE, { "test/totals.js": NODE }), "");
    assert.equal(
      await kinds(NODE, { "e2e/a.js": NODE }, { runnerConfig: '"test": "node --test e2e/"' }),
      "",
    );
    assert.equal(
      await kinds(NODE, { "a.int.js": NODE }, { runnerConfig: 'testRegex: "(test|int).js$"' }),
      "",
    );
    assert.equal(
      await kinds(NODE, { "testing/a.js": NODE, "test/all.test.js": 'import "../testing/a.js";' }),
      "",
    );
    assert.equal(await kinds({ "e2e/a.e2e.js": VITEST }, { "e2e/b.e2e.js": VITEST }), "");
  });
});
