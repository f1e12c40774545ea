import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { repoWith } from "../../../tests/support/repos.ts";
import { tryGit } from "./git.ts";

describe("git's output", () => {
  it("comes whole, with characters that lie across two reads", async () => {
    const text = `\uFEFF${"é€𝄞".repeat(50_000)}\n`;
    const { path } = await repoWith({ Start: { "long.txt": text } });
    assert.equal((await tryGit(path, ["show", "HEAD:long.txt"])).stdout, text);
  });
});
