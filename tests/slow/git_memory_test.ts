import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";

describe("git's output", () => {
  it("holds no memory afterwards, so a long history or campaign needs no more", async () => {
    // In a process of its own, since other tests share this one's memory.
    const script = `
      import { git } from "${import.meta.resolve("../../lib/system/git/git.ts")}";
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
