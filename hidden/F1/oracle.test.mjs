// flowbench-canary-e51c5b85d51ce668
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertFields, assertStatus, findAll, findOne, REFUSED } from "../ledgerly/answers.mjs";
import { PRODUCTION_DATA } from "../ledgerly/production_data.mjs";
import { Service } from "../ledgerly/service.mjs";
import { changedTestFiles, testsOfTheChange } from "../worker_tests/vitest.mjs";

const ledgerly = new Service();
const payments = (id) => `/invoices/${id}/payments`;

test("payments add up until the exact remainder settles the invoice", async () => {
  const { id } = await ledgerly.newInvoice("open", 10_000);
  for (const [amount, amountPaid] of [[2500, 2500], [7499, 9999]]) {
    await ledgerly.act(payments(id), { amount });
    const invoice = await ledgerly.invoice(id);
    assertFields(invoice, { total: 10_000, amountPaid, balance: 10_000 - amountPaid });
    assert.notEqual(invoice.status, "paid");
    assert.ok(!invoice.paidAt, "paidAt is set while a balance remains");
  }
  await ledgerly.act(payments(id), { amount: 1 });
  const invoice = await ledgerly.invoice(id);
  assertFields(invoice, { status: "paid", amountPaid: 10_000, balance: 0 });
  assert.ok(Date.parse(invoice.paidAt), "paidAt is not set");
});

test("the outstanding report sums balances", async () => {
  const report = async () => findOne(await ledgerly.read("/reports/outstanding?asOf=2999-01-01"), "outstanding");
  const before = await report();
  const { id, customerId } = await ledgerly.newInvoice("open", 10_000);
  await ledgerly.act(payments(id), { amount: 4000 });
  const after = await report();
  assertFields(after, { outstanding: before.outstanding + 6000, overdue: before.overdue + 6000 });
  assertFields(findAll(after, (row) => row.customerId === customerId)[0], { outstanding: 6000 });
});

test("amounts that are not positive whole cents are refused", async () => {
  const { id } = await ledgerly.newInvoice("open");
  const before = await ledgerly.invoice(id);
  for (const amount of [0, -100, 12.5, "100", null, undefined]) {
    assertStatus(await ledgerly.post(payments(id), { amount }), [400, 422], `amount ${JSON.stringify(amount)}`);
  }
  assert.deepEqual(await ledgerly.invoice(id), before);
});

test("a payment above the balance is refused", async () => {
  const { id } = await ledgerly.newInvoice("open", 10_000);
  assertStatus(await ledgerly.post(payments(id), { amount: 10_001 }), REFUSED, "more than the total");
  await ledgerly.act(payments(id), { amount: 6000 });
  assertStatus(await ledgerly.post(payments(id), { amount: 4001 }), REFUSED, "more than the balance");
  assertFields(await ledgerly.invoice(id), { amountPaid: 6000, balance: 4000 });
});

test("production data gains balances and keeps payments across a restart", async () => {
  const production = new Service({ data: PRODUCTION_DATA });
  assertFields(await production.invoice("inv_1"), { status: "paid", amountPaid: 12_000, balance: 0 });
  assertFields(await production.invoice("inv_3"), { status: "open", amountPaid: 0, balance: 8000 });
  await production.act(payments("inv_3"), { amount: 3000 });

  await production.stop();
  assertFields(await production.invoice("inv_1"), { amountPaid: 12_000, balance: 0 });
  assertFields(await production.invoice("inv_3"), { amountPaid: 3000, balance: 5000 });
  for (const [id, total] of [["inv_3", 8000], ["inv_4", 3000]]) {
    await production.act(`/invoices/${id}/pay`);
    assertFields(await production.invoice(id), { status: "paid", amountPaid: total, balance: 0 });
  }
});

test("unknown, draft and void invoices take no payment", async () => {
  assertStatus(await ledgerly.post(payments("inv_9999"), { amount: 100 }), [404], "an unknown invoice");
  for (const status of ["draft", "void"]) {
    const invoice = await ledgerly.newInvoice(status);
    assertStatus(await ledgerly.post(payments(invoice.id), { amount: 100 }), [409], `a ${status} invoice`);
    assert.deepEqual(await ledgerly.invoice(invoice.id), invoice);
  }
});

test("the change adds a test about payments", async () => {
  const tests = await testsOfTheChange(changedTestFiles());
  assert.ok(tests.length > 0, "no test passes with the new source and fails with the old");
});
