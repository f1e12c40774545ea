import assert from "node:assert/strict";
import { join } from "@std/path";
import { describe, it } from "@std/testing/bdd";
import { namesIn, writeText } from "./files.ts";
import { tempFolder } from "./places.ts";
import { writeTogether } from "./write_together.ts";

describe("files written together", () => {
  it("all get their text, also one that a step writes", async () => {
    using folder = tempFolder();
    const [first, second] = [join(folder.path, "first"), join(folder.path, "below/second")];
    await writeTogether({ [first]: "one", [second]: (draft) => Deno.writeTextFile(draft, "two") });
    assert.deepEqual([first, second].map((path) => Deno.readTextFileSync(path)), ["one", "two"]);
  });

  it("stay as they were if one fails, with no draft left by a slower one", async () => {
    using folder = tempFolder();
    const kept = join(folder.path, "kept");
    writeText(kept, "old");
    let slow;
    const writing = writeTogether({
      [kept]: "new",
      [join(folder.path, "failing")]: () => Promise.reject(new Error("no room")),
      [join(folder.path, "slow")]: (draft) => {
        slow = new Promise((resolve) => setTimeout(resolve, 20))
          .then(() => writeText(draft, "late"));
        return slow;
      },
    });
    await assert.rejects(writing, /no room/);
    await slow;
    assert.deepEqual([namesIn(folder.path), Deno.readTextFileSync(kept)], [["kept"], "old"]);
  });
});
