// flowbench-canary-31f4d25be223220f
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertFields, assertStatus, findAll, findOne, REFUSED } from "../ledgerly/answers.mjs";
import { Service } from "../ledgerly/service.mjs";

const ledgerly = new Service();

const merge = (duplicate, into) => ledgerly.post(`/customers/${duplicate.id}/merge`, { into: into.id });
const mustMerge = (duplicate, into) => ledgerly.act(`/customers/${duplicate.id}/merge`, { into: into.id });
const current = async ({ id }) => findOne(await ledgerly.read(`/customers/${id}`), "archived");
const ownerOf = async ({ id }) => (await ledgerly.invoice(id)).customerId;

async function invoiceFor(customer, ...actions) {
  const lines = [{ description: "Hosting", quantity: 1, unitPrice: 10_000 }];
  const { id } = findOne(await ledgerly.act("/invoices", { customerId: customer.id, lines }), "id");
  for (const action of actions) await ledgerly.act(`/invoices/${id}/${action}`);
  return await ledgerly.invoice(id);
}

test("the two are billed and chased as one, and the duplicate is archived", async () => {
  const kept = await ledgerly.newCustomer({ name: "Acme BV" });
  const duplicate = await ledgerly.newCustomer({ name: "ACME" });
  const draft = await invoiceFor(duplicate);
  const open = await invoiceFor(duplicate, "issue");
  await mustMerge(duplicate, kept);
  await ledgerly.stop();

  const { number, total, dueDate } = open;
  assertFields(await ledgerly.invoice(open.id), { status: "open", number, total, dueDate });
  const report = await ledgerly.read("/reports/outstanding");
  assertFields(findAll(report, ({ customerId }) => customerId === kept.id)[0], { outstanding: total });
  assertFields(await ledgerly.invoice(draft.id), { customerId: kept.id, status: "draft" });
  assertFields(await current(duplicate), { archived: true });
  assertFields(await current(kept), { archived: false, name: "Acme BV" });
});

test("a merge that makes no sense is refused and changes nothing", async () => {
  const customer = await ledgerly.newCustomer();
  const archived = await ledgerly.newCustomer();
  const open = await invoiceFor(customer, "issue");
  await ledgerly.act(`/customers/${archived.id}/archive`);

  assertStatus(await merge(customer, customer), REFUSED, "into itself");
  assertStatus(await merge(customer, archived), [409], "into an archived customer");
  assertStatus(await merge(customer, { id: "cus_999" }), [404], "into nobody");
  assertStatus(await merge({ id: "cus_999" }, customer), [404], "of nobody");
  assertFields(await current(customer), { archived: false });
  assert.equal(await ownerOf(open), customer.id);
});

test("open invoices move, and paid and void ones stay with the duplicate", async () => {
  const kept = await ledgerly.newCustomer();
  const duplicate = await ledgerly.newCustomer();
  const open = await invoiceFor(duplicate, "issue");
  const paid = await invoiceFor(duplicate, "issue", "pay");
  const voided = await invoiceFor(duplicate, "issue", "void");
  await mustMerge(duplicate, kept);
  assert.equal(await ownerOf(open), kept.id);
  assert.deepEqual([await ownerOf(paid), await ownerOf(voided)], [duplicate.id, duplicate.id]);
});

test("customers with different tax rates are not merged", async () => {
  const kept = await ledgerly.newCustomer({ taxRateBps: 2100 });
  const duplicate = await ledgerly.newCustomer({ taxRateBps: 900 });
  const open = await invoiceFor(duplicate, "issue");
  assertStatus(await merge(duplicate, kept), REFUSED, "21% and 9%");
  assertFields(await current(duplicate), { archived: false });
  assert.equal(await ownerOf(open), duplicate.id);
});

test("the remaining customer gets the longer payment terms", async () => {
  for (const [keptDays, duplicateDays] of [[14, 60], [60, 14]]) {
    const kept = await ledgerly.newCustomer({ paymentTermsDays: keptDays });
    await mustMerge(await ledgerly.newCustomer({ paymentTermsDays: duplicateDays }), kept);
    assertFields(await current(kept), { paymentTermsDays: 60 });
  }
});
