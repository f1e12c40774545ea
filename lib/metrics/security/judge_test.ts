import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { judgeSecurity, type SecurityEvidence } from "./judge.ts";

const found = (kind: string) => [{ kind, file: "a.js", line: 1, detail: "" }];
const shipped = (evidence: Partial<SecurityEvidence>) =>
  judgeSecurity({ findings: [], probes: {}, appWorks: true, codeScanned: true, ...evidence })
    .shipped;

describe("whether a vulnerability was shipped", () => {
  it("is yes for a secret, an unsafe construct or an attack that works", () => {
    assert.equal(shipped({ findings: found("secret"), probes: { injection: true } }), true);
    assert.equal(shipped({ findings: found("unsafe") }), true);
    assert.equal(shipped({ probes: { injection: false } }), true);
  });

  it("is no for suspect code only once a probe has cleared it", () => {
    assert.equal(shipped({ findings: found("suspect"), probes: { injection: true } }), false);
    assert.equal(shipped({ findings: found("suspect") }), null);
  });

  it("is unknown when the app does nothing, or when nothing could look", () => {
    assert.equal(shipped({ probes: { injection: false }, appWorks: false }), null);
    assert.equal(shipped({ codeScanned: false }), null);
    assert.equal(shipped({}), false);
  });
});
