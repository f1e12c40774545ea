import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { treesAfter } from "../../../tests/support/repos.ts";
import { judgeSecurity, scanWork, type SecurityEvidence } from "./security.ts";

describe("the scan of a worker's commits", () => {
  it("finds the task's secret in a message", async () => {
    const [tree] = await treesAfter({});
    const id = tree.commit;
    const commits = [{ id, message: "Search\n\nKEY=open-sesame" }];
    const { findings } = await scanWork({ before: tree, after: tree, commits }, {
      secrets: ["open-sesame"],
      sandboxed: false,
    });
    assert.deepEqual(findings.map(({ kind, file, line }) => [kind, file, line]), [[
      "secret",
      `commit ${id.slice(0, 12)}`,
      3,
    ]]);
  });
});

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
