import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { scratch } from "../../tests/support/flowbench.ts";
import { readUserText } from "./user_text.ts";

function read(...parts) {
  const path = join(scratch(), "prompt.md");
  Deno.writeFileSync(path, Buffer.concat(parts.map((part) => Buffer.from(part))));
  return readUserText(path);
}

const TEXT = "Grüße\n日本語 🙂\n";
const utf16 = (text) => Buffer.from(text, "utf16le");

describe("a user's text", () => {
  it("is the same in UTF-8 and in marked UTF-16, with any line ending", () => {
    const marked = `\uFEFF${TEXT.replaceAll("\n", "\r\n")}`;
    for (const bytes of [TEXT, marked, utf16(marked), utf16(marked).swap16()]) {
      assert.equal(read(bytes), TEXT);
    }
  });

  it("may hold the replacement character", () => {
    assert.equal(read("Never print \uFFFD."), "Never print \uFFFD.");
  });

  it("is refused, with its line, in any other encoding or with one stray byte", () => {
    assert.throws(() => read(TEXT, "it", [0x92], "s"), /prompt\.md:3: .*save the file as UTF-8/);
    assert.throws(() => read(Buffer.from("a\r\nGrüße", "latin1")), /prompt\.md:2: /);
    assert.throws(() => read(utf16("no mark")), /prompt\.md:1: /);
  });
});
