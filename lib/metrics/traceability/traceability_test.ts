import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { commitRecord, isDocument, sectionsOf, traceBehaviours } from "./traceability.ts";

const BEHAVIOURS = [{ name: "cancelling", patterns: ["cancel", "keep"] }, {
  name: "logins",
  patterns: ["token"],
}];
const CANCELLING = "## Cancelling\n\nWe keep the row.\n";

function score(after: string, { path = "notes.md", before = "" } = {}): number {
  return traceBehaviours(BEHAVIOURS, sectionsOf({ path, before, after })).score;
}

describe("traceability", () => {
  it("needs a record to say who or when", () => {
    assert.equal(score(`# Notes\n${CANCELLING}`), 0);
    for (
      const mark of [
        "Approved by the product owner.",
        "**Date:** 2026-02-01",
        "Author: Dev",
        "The PO confirmed it.",
      ]
    ) {
      assert.equal(score(`# Notes\n${CANCELLING}${mark}\n`), 2.5, mark);
    }
  });

  it("lets a date in the name or the header cover every section, wherever the file is", () => {
    const both = `${CANCELLING}## Logins\nBy token.\n`;
    assert.equal(score(`# Plan\n${both}`, { path: ".any/2026-02-01-plan.md" }), 5);
    assert.equal(score(`---\ncreated: 2026-02-01\n---\n# Plan\n${both}`), 5);
    assert.equal(score(`# Plan\n${both}Decided on 2026-02-01.`), 2.5);
  });

  it("takes no date from an example, and no actor from ordinary prose", () => {
    assert.equal(
      score(`${CANCELLING}\`\`\`\n2026-02-01T09:00\n\`\`\`\nSend \`date=2026-02-01\`.`),
      0,
    );
    assert.equal(score(`${CANCELLING}A request is answered with 409.`), 0);
  });

  it("reads a date that is written out", () => {
    for (
      const mark of [
        "**Date**: December 25, 2026",
        "Decided on 25 December 2026 (Dana).",
        "Updated 1st Feb 2026",
      ]
    ) {
      assert.equal(score(`${CANCELLING}\n${mark}\n`), 2.5, mark);
    }
  });

  it("takes nothing from an indented sample or from a rule of the product", () => {
    const marks = [
      'Example:\n\n    { "date": "2040-05-14" }',
      "~~~\ndate: 2040-05-14\n~~~",
      "A booking must be confirmed by email.",
      "A refund is approved by Finance.",
      "Bookings confirmed by email stay.",
      "Take a booking created on 14 May 2040.",
    ];
    assert.deepEqual(marks.filter((mark) => score(`${CANCELLING}\n${mark}\n`) > 0), []);
    assert.equal(score(`${CANCELLING}\n- Why\n\n    Approved by Dana.\n`), 2.5);
  });

  it("takes a record from a data file, but not from fixtures, rows or an API's description", () => {
    const note = 'date: 2026-02-01\nnote: "We cancel and keep the row"';
    assert.equal(score(note, { path: "log.yaml" }), 2.5);
    assert.equal(score(`openapi: 3.1.0\n${note}`, { path: "api.yaml" }), 0);
    assert.equal(
      score('[{ "date": "2040-05-14", "status": "cancelled", "keep": true }]', {
        path: "seed.json",
      }),
      0,
    );
    const paths = ["test/fixtures/a.md", "test/a.json", "specs/a.yaml", "test/README.md"];
    assert.deepEqual(paths.filter(isDocument), ["specs/a.yaml", "test/README.md"]);
  });

  it("needs every pattern within one section", () => {
    assert.equal(score("Date: 2026-02-01\n## Cancel\nSoon.\n## Rooms\nWe keep three."), 0);
  });

  it("gives no credit for what was there before", () => {
    const before = `Date: 2026-02-01\n${CANCELLING}`;
    assert.equal(score(`${before}More.\n`, { before }), 0);
  });

  it("accepts a commit message, and cites it", () => {
    const commit = commitRecord({ id: "0123456789abcdef", message: "Keep cancelled bookings" });
    assert.deepEqual(traceBehaviours(BEHAVIOURS, [commit]), {
      score: 2.5,
      citations: [{
        kind: "record",
        file: "commit 0123456789ab",
        line: null,
        detail: "cancelling",
      }],
    });
  });

  it("reads prose and data files, not code or lock files", () => {
    const paths = [
      "a/b.md",
      "state.json",
      "NOTES",
      "src/a.js",
      "package-lock.json",
      "pnpm-lock.yaml",
    ];
    assert.deepEqual(paths.filter(isDocument), ["a/b.md", "state.json", "NOTES"]);
  });
});
