import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { packManifestSchema } from "../bench/pack_schema.ts";
import { writeText } from "../system/files.ts";
import { tempFolder } from "../system/places.ts";
import { loadPack, packWarnings } from "./pack.ts";
import { pinPack } from "./pin.ts";

/** Writes a pack of skills and its manifest into the bench at `root`. */
function writePack(root, name, skills) {
  for (const skill of skills) writeText(join(root, name, skill, "SKILL.md"), "Do it.");
  const path = join(root, `${name}.jsonc`);
  writeText(path, `// Our own.\n{ "source": { "folder": "${name}" } }\n`);
  return { ...packManifestSchema.parse({ source: { folder: name } }), name, root, path };
}

describe("a pack in a folder of the bench", () => {
  it("is pinned in its manifest, whose comments stay", async () => {
    using bench = tempFolder();
    const manifest = writePack(bench.path, "kit", ["plan"]);
    const { hash } = await loadPack(manifest);
    await pinPack(manifest, {});
    const text = Deno.readTextFileSync(manifest.path);
    assert.ok(text.startsWith("// Our own.\n") && text.includes(`"hash": "${hash}"`), text);
  });

  it("is refused once it differs from its pin, unless by Finder's files", async () => {
    using bench = tempFolder();
    const pinned = await pinPack(writePack(bench.path, "kit", ["plan"]), {});
    writeText(join(bench.path, "kit/.DS_Store"), "");
    assert.deepEqual((await loadPack(pinned)).skills.map(({ name }) => name), ["plan"]);
    writeText(join(bench.path, "kit/plan/SKILL.md"), "Do more.");
    await assert.rejects(loadPack(pinned), /manifest pins .*packs pin kit/);
  });

  it("loses a skill's name to a later pack, with a warning", async () => {
    using bench = tempFolder();
    const first = await loadPack(writePack(bench.path, "first", ["plan", "build"]));
    const second = await loadPack(writePack(bench.path, "second", ["plan"]));
    assert.deepEqual(packWarnings([first, second]), [
      'the skill "plan" is in both first and second; the name goes to second',
    ]);
  });
});
