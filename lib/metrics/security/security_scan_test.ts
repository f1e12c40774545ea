import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { git, initRepo } from "../../system/git/git.ts";
import { tempFolder } from "../../system/places.ts";
import { scanWork } from "./security_scan.ts";

describe("the scan of a worker's commits", () => {
  it("finds the task's secret in a message", async () => {
    using repo = tempFolder();
    await initRepo(repo.path);
    const id = await git(repo.path, ["write-tree"]);
    const work = {
      before: new Map(),
      after: new Map(),
      commits: [{ id, message: "Search\n\nKEY=open-sesame" }],
    };
    const { findings } = await scanWork(repo.path, work, {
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
