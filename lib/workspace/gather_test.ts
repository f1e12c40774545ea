import assert from "node:assert/strict";
import { join } from "@std/path";
import { describe, it } from "@std/testing/bdd";
import { writeText } from "../system/files.ts";
import { tempFolder } from "../system/places.ts";
import { gather } from "./gather.ts";

describe("gather", () => {
  it("copies files to new paths, keeps links, and gives an empty file for a folder", () => {
    using root = tempFolder();
    const [file, link] = [join(root.path, "file"), join(root.path, "link")];
    writeText(file, "text");
    Deno.symlinkSync("nowhere", link);
    const folder = gather({ "a/b": file, link, mark: root.path }, join(root.path, "out"));
    assert.equal(Deno.readTextFileSync(join(folder, "a/b")), "text");
    assert.equal(Deno.readLinkSync(join(folder, "link")), "nowhere");
    assert.equal(Deno.readTextFileSync(join(folder, "mark")), "");
  });
});
