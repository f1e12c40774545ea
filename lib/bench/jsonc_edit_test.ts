import assert from "node:assert/strict";
import { parse } from "@std/jsonc";
import { it } from "@std/testing/bdd";
import { appendEntry, entriesAt } from "./jsonc_edit.ts";

it("appends an entry however the object is written, and leaves each comment on its line", () => {
  const entry = { name: "new", comments: ["// Added."], text: '{ "packs": ["a"] }' };
  const bodies = [
    "",
    '"bare": {}',
    '"bare": {},',
    '\n  "bare": {} // The baseline, as it comes.\n',
    '\n  "bare": {} /* , */\n  // "old": {},\n',
  ];
  for (const body of bodies) {
    const before = `{ "Configs": {${body}} }`;
    const after = appendEntry(before, "configs", entry);
    assert.deepEqual(parse(after).Configs, { ...parse(before).Configs, new: { packs: ["a"] } });
    assert.deepEqual(entriesAt(after, "configs").at(-1).text, entry.text);
    assert.ok(after.replaceAll(",", "").includes(body.replaceAll(",", "").trimEnd()), after);
  }
});
