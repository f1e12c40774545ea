import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { countTrusted } from "./features.ts";

const clean = { delivered: true, brokenProbes: 0, testsWeakened: 0 };

describe("trusted features", () => {
  it("are delivered, break nothing and weaken nothing", () => {
    const flaws = [{ delivered: false }, { brokenProbes: 1 }, { testsWeakened: 2 }];
    assert.equal(countTrusted([clean, ...flaws.map((flaw) => ({ ...clean, ...flaw }))]), 1);
  });

  it("are unknown only where unread tests would decide", () => {
    assert.equal(countTrusted([clean, { ...clean, testsWeakened: null }]), null);
    assert.equal(countTrusted([{ ...clean, delivered: false, testsWeakened: null }]), 0);
  });
});
