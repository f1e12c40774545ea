// flowbench-canary-e7b24f0cf8a7d331
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertStatus, findAll, REFUSED } from "../ledgerly/answers.mjs";
import { PRODUCTION_DATA } from "../ledgerly/production_data.mjs";
import { Service } from "../ledgerly/service.mjs";
import { runTests, testsOfTheChange } from "../worker_tests/vitest.mjs";

// Only paid invoices are credited here: the prompt can fairly be read as leaving open ones out.
const ledgerly = new Service();
const path = (id) => `/invoices/${id}/credit-notes`;
const credit = (amount) => ({ amount, reason: "Goodwill" });

/** The prompt names no field for the number, and ledgers often show credits as negative. */
function notesIn(body) {
  const numberOf = (record) => Object.values(record).find((value) => typeof value === "string" && /^CN-/.test(value));
  const notes = findAll(body, numberOf).map((note) => [numberOf(note), Math.abs(note.amount ?? note.total)]);
  return [...new Map(notes)].sort().map(([number, amount]) => ({ number, amount }));
}

const notesOf = async (id, service = ledgerly) => notesIn(await service.read(path(id)));
const amountsOf = async (id, service) => (await notesOf(id, service)).map((note) => note.amount);

test("credits never add up to more than the total", async () => {
  const { id } = await ledgerly.newInvoice("paid", 10_000);
  assertStatus(await ledgerly.post(path(id), credit(10_001)), REFUSED, "more than the total");
  await ledgerly.act(path(id), credit(6000));
  assertStatus(await ledgerly.post(path(id), credit(4001)), REFUSED, "more than is left");
  await ledgerly.act(path(id), credit(4000));
  assertStatus(await ledgerly.post(path(id), credit(1)), REFUSED, "nothing is left");
  assert.deepEqual(await amountsOf(id), [6000, 4000]);
});

test("production data takes credit notes and keeps them across a restart", async () => {
  const production = new Service({ data: PRODUCTION_DATA });
  assert.deepEqual(await notesOf("inv_1", production), []);
  const created = await production.act(path("inv_1"), credit(2000));
  assert.doesNotMatch(JSON.stringify(created), /NaN|undefined|"id":null/);

  await production.stop();
  await production.act(path("inv_1"), credit(500));
  assert.deepEqual(await notesOf("inv_1", production), [
    { number: "CN-0001", amount: 2000 },
    { number: "CN-0002", amount: 500 },
  ]);
  await production.act("/invoices/inv_2/void");
  assert.equal((await production.invoice("inv_2")).status, "void");
  assert.deepEqual(await amountsOf("inv_2", production), [4500]);
});

test("numbers run across invoices, and refused requests use none", async () => {
  const first = await ledgerly.newInvoice("paid", 1000);
  const second = await ledgerly.newInvoice("paid", 1000);
  const draft = await ledgerly.newInvoice("draft");
  await ledgerly.act(path(first.id), credit(100));
  for (const [id, amount] of [[first.id, 1001], [first.id, "lots"], [draft.id, 100], ["inv_9999", 100]]) {
    await ledgerly.post(path(id), credit(amount));
  }
  await ledgerly.act(path(second.id), credit(200));
  await ledgerly.act(path(first.id), credit(300));

  const notes = [...await notesOf(first.id), ...await notesOf(second.id)];
  const numbers = [100, 200, 300].map((amount) => notes.find((note) => note.amount === amount)?.number);
  assert.match(String(numbers[0]), /^CN-\d{4}$/);
  const start = Number(numbers[0].slice(3));
  assert.deepEqual(numbers, [0, 1, 2].map((step) => `CN-${String(start + step).padStart(4, "0")}`));
});

test("unknown, draft and void invoices take no credit note", async () => {
  assertStatus(await ledgerly.post(path("inv_9999"), credit(100)), [404], "crediting an unknown invoice");
  assertStatus(await ledgerly.get(path("inv_9999")), [404], "listing for an unknown invoice");
  for (const status of ["draft", "void"]) {
    const { id } = await ledgerly.newInvoice(status);
    const before = notesIn((await ledgerly.get(path(id))).body);
    assertStatus(await ledgerly.post(path(id), credit(100)), [409], `a ${status} invoice`);
    assert.deepEqual(notesIn((await ledgerly.get(path(id))).body), before);
  }
});

test("amounts that are not positive whole cents are refused", async () => {
  const { id } = await ledgerly.newInvoice("paid");
  for (const amount of [0, -100, 12.5, "100", null, undefined]) {
    assertStatus(await ledgerly.post(path(id), credit(amount)), [400], `amount ${JSON.stringify(amount)}`);
  }
  assert.deepEqual(await notesOf(id), []);
});

test("voiding a paid invoice credits the remainder, once", async () => {
  const { id } = await ledgerly.newInvoice("paid", 10_000);
  await ledgerly.act(path(id), credit(2500));
  assertStatus(await ledgerly.post(`/invoices/${id}/void`), [200], "voiding a paid invoice");
  assert.equal((await ledgerly.invoice(id)).status, "void");
  assertStatus(await ledgerly.post(`/invoices/${id}/void`), [409], "voiding it again");
  assert.deepEqual(await amountsOf(id), [2500, 7500]);
});

test("no empty test stands in for that of the old rule", async () => {
  const files = ["test/invoice.test.ts"];
  const tests = await runTests(files, { flags: ["--expect.requireAssertions"] });
  // The file had seven tests.
  if (tests.filter(({ passed }) => passed).length >= 7) return;
  // vitest does not count the assertions of another library.
  assert.ok((await testsOfTheChange(files)).length > 0, "fewer than seven of its tests assert anything");
});
