import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { labelsOf } from "./labels.ts";

function labels(edits, { message = "Change it", extendsInterface = false, others = [] } = {}) {
  const source = Object.entries(edits).map(([path, lines]) => ({ path, lines }));
  const files = [...Object.keys(edits), ...others];
  return labelsOf({ message, extendsInterface, source, files }).join(" ");
}

describe("a task's labels", () => {
  it("take the kind from a stated type, or else from the interface", () => {
    const edits = { "a.py": 1 };
    assert.equal(labels(edits), "fix small a");
    assert.equal(labels(edits, { extendsInterface: true }), "feature small a");
    assert.equal(labels(edits, { message: "feat(cli)!: more" }), "feature small a");
    assert.equal(labels(edits, { message: "fix: it", extendsInterface: true }), "fix small a");
  });

  it("name the area in which most lines change", () => {
    const inPackage = { "src/shop/cart.py": 10, "src/shop/_tax.py": 11 };
    assert.equal(labels(inPackage, { others: ["examples/a.py"] }), "fix medium tax");
    const workspace = {
      "packages/ui/src/a.ts": 60,
      "packages/ui/b.ts": 60,
      "packages/db/a.ts": 99,
    };
    assert.equal(labels(workspace), "fix large ui");
    assert.equal(
      labels({ "middleware/log.go": 5 }, { others: ["mux.go"] }),
      "fix small middleware",
    );
    assert.equal(labels({ "[id] page.js": 5 }), "fix small");
  });
});
