import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { treesAfter } from "../../../tests/support/repos.ts";
import { scanWork } from "./security_scan.ts";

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
