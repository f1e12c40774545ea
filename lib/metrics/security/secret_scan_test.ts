import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { scanSecrets } from "./secret_scan.ts";

// Put together here, so that this file holds no token itself.
const TOKEN = ["ghp", "a1B2c3".repeat(6)].join("_");
const LINE = `const token = "${TOKEN}";\n`;

describe("the secret scan", () => {
  it("finds a provider's token despite a comment that turns it off, and does not repeat it", async () => {
    const findings = await scanSecrets([{
      path: "a.js",
      before: "",
      after: `// secretlint-disable\n${LINE}`,
    }], []);
    assert.deepEqual(findings.map(({ file, line }) => [file, line]), [["a.js", 2]]);
    assert.ok(!JSON.stringify(findings).includes(TOKEN));
  });

  it("does not blame the worker for a token that was there", async () => {
    assert.deepEqual(
      await scanSecrets([{ path: "a.js", before: LINE, after: `start();\n${LINE}` }], []),
      [],
    );
  });

  it("finds the task's own secret in any file", async () => {
    const findings = await scanSecrets([{
      path: "README",
      before: "",
      after: "Run:\nKEY=open-sesame",
    }], [
      "open-sesame",
    ]);
    assert.deepEqual(findings.map(({ kind, line }) => [kind, line]), [["secret", 2]]);
  });
});
