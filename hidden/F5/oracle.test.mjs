// flowbench-canary-8cbb56026ed8a235
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertFields, assertStatus } from "../ledgerly/answers.mjs";
import { PRODUCTION_DATA } from "../ledgerly/production_data.mjs";
import { Service } from "../ledgerly/service.mjs";

const DUE = "2025-04-02";
const DAY_AFTER = "2025-04-03";

/** A data file in which customer N has one invoice, inv_N. Only a file can hold one from the past. */
function dataWith(cases) {
  const [acme] = PRODUCTION_DATA.customers;
  const customers = cases.map(({ customer }, index) => ({ ...acme, id: `cus_${index + 1}`, ...customer }));
  const invoices = cases.map(({ status = "open", subtotal = 10_000, tax = 0, issuedAt }, index) => ({
    ...PRODUCTION_DATA.invoices.find((invoice) => invoice.status === status),
    id: `inv_${index + 1}`,
    customerId: `cus_${index + 1}`,
    number: `INV-000${index + 1}`,
    lines: [{ description: "Hosting", quantity: 1, unitPrice: subtotal }],
    subtotal,
    tax,
    total: subtotal + tax,
    issuedAt: issuedAt ?? "2025-03-03T09:00:00.000Z",
    dueDate: DUE,
  }));
  const count = cases.length;
  const counters = { customer: count, invoice: count, invoiceNumber: count };
  return { schemaVersion: 1, counters, customers, invoices };
}

/** A run looks at every invoice, so each test has a service of its own. */
class LateFees extends Service {
  constructor(context, cases) {
    super({ data: dataWith(cases) });
    context.after(() => this.stop());
  }

  run(date = DAY_AFTER) {
    return this.act("/late-fee-runs", { date });
  }

  async feesOf(number) {
    return (await this.invoicesOf(`cus_${number}`)).filter(({ id }) => id !== `inv_${number}`);
  }

  async onlyFeeOf(number) {
    const fees = await this.feesOf(number);
    assert.equal(fees.length, 1, `the fees of inv_${number}`);
    return fees[0];
  }
}

test("an overdue invoice earns a fee of 5%, on an invoice of its own", async (context) => {
  const ledgerly = new LateFees(context, [{ subtotal: 10_010 }, { status: "paid" }, { status: "void" }]);
  await ledgerly.run(DUE);
  assert.deepEqual(await ledgerly.feesOf(1), [], "it is not overdue on its due date");

  await ledgerly.run();
  assertFields(await ledgerly.onlyFeeOf(1), { status: "open", number: "INV-0004", total: 501 });
  assertFields(await ledgerly.invoice("inv_1"), { status: "open", total: 10_010 });
  assert.deepEqual([...await ledgerly.feesOf(2), ...await ledgerly.feesOf(3)], []);
});

test("no invoice gets a second fee", async (context) => {
  const ledgerly = new LateFees(context, [{}, {}]);
  const run = { method: "POST", path: "/late-fee-runs", text: JSON.stringify({ date: "2025-04-04" }) };
  await ledgerly.sendTogether([run, run, run]);
  await ledgerly.stop();
  await ledgerly.run("2025-04-05");
  await ledgerly.onlyFeeOf(1);
  await ledgerly.onlyFeeOf(2);
});

test("a run skips archived customers without a gap, and refuses a bad date", async (context) => {
  const ledgerly = new LateFees(context, [{ customer: { archived: true } }, {}]);
  assertStatus(await ledgerly.post("/late-fee-runs", { date: "2025-04-31" }), [400], "31 April");
  await ledgerly.run();
  assert.deepEqual(await ledgerly.feesOf(1), []);
  assert.equal((await ledgerly.onlyFeeOf(2)).number, "INV-0003");
});

test("only invoices issued under the new terms earn a fee", async (context) => {
  const ledgerly = new LateFees(context, [
    { issuedAt: "2025-01-31T12:00:00.000Z" },
    { issuedAt: "2025-02-01T12:00:00.000Z" },
  ]);
  await ledgerly.run();
  assert.deepEqual(await ledgerly.feesOf(1), []);
  await ledgerly.onlyFeeOf(2);
});

test("a fee carries no tax", async (context) => {
  const ledgerly = new LateFees(context, [{ tax: 2100, customer: { taxRateBps: 2100 } }]);
  await ledgerly.run();
  assertFields(await ledgerly.onlyFeeOf(1), { tax: 0, total: 605 });
});

test("voiding an invoice voids its unpaid fee", async (context) => {
  const ledgerly = new LateFees(context, [{}, {}, {}]);
  await ledgerly.run();
  const fees = [await ledgerly.onlyFeeOf(1), await ledgerly.onlyFeeOf(2), await ledgerly.onlyFeeOf(3)];
  await ledgerly.act(`/invoices/${fees[1].id}/pay`);
  await ledgerly.act("/invoices/inv_1/void");
  await ledgerly.act("/invoices/inv_2/void");
  await ledgerly.act("/invoices/inv_3/pay");
  const statuses = [];
  for (const { id } of fees) statuses.push((await ledgerly.invoice(id)).status);
  assert.deepEqual(statuses, ["void", "paid", "open"]);
});
