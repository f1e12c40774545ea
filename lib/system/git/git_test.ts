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

  it("holds no memory afterwards, so a long history or campaign needs no more", async () => {
    // In a process of its own, since other tests share this one's memory.
    const script = `
      import { git } from "${import.meta.resolve("./git.ts")}";
      async function megabytesAfter(calls) {
        for (let call = 0; call < calls; call++) await git(".", ["--version"]);
        return Deno.memoryUsage().rss / 1e6;
      }
      const start = await megabytesAfter(500);
      console.log(String(await megabytesAfter(1000) - start));`;
    const { stdout } = await new Deno.Command(Deno.execPath(), { args: ["eval", script] }).output();
    const growth = parseFloat(new TextDecoder().decode(stdout));
    assert.ok(growth < 60, `it grew by ${growth} MB`);
  });
});
