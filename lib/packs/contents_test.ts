import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { writeText } from "../system/files.ts";
import { tempFolder } from "../system/places.ts";
import { readContents } from "./contents.ts";

const MANIFEST = ".claude-plugin/plugin.json";

function contentsOf(files) {
  using folder = tempFolder();
  const root = join(folder.path, "pack");
  for (const [path, content] of Object.entries(files)) {
    writeText(join(root, path), typeof content === "string" ? content : JSON.stringify(content));
  }
  return readContents(root);
}

const skillsOf = (files) => contentsOf(files).skills.map(({ name }) => name);
const hooksThatRun = (command) => ({ Stop: [{ hooks: [{ type: "command", command }] }] });

describe("a pack's contents", () => {
  it("has the skills of a plugin, of a .claude folder or of a plain folder", () => {
    assert.deepEqual(skillsOf({ "skills/a/SKILL.md": "", "other/SKILL.md": "" }), ["a"]);
    assert.deepEqual(skillsOf({ ".claude/skills/b/SKILL.md": "" }), ["b"]);
    assert.deepEqual(skillsOf({ "c/SKILL.md": "" }), ["c"]);
  });

  it("follows the paths in plugin.json, but not out of the pack", () => {
    const files = {
      [MANIFEST]: { skills: ["./more", "../outside"] },
      "more/a/SKILL.md": "",
      "../outside/b/SKILL.md": "",
    };
    assert.deepEqual(skillsOf(files), ["a"]);
  });

  it("names a command by its path", () => {
    const { commands } = contentsOf({ "commands/opsx/apply.md": "", "commands/notes.txt": "" });
    assert.deepEqual(Object.keys(commands), ["opsx:apply"]);
  });

  it("takes hooks from their own file, else from plugin.json, else from the settings", () => {
    const inSettings = { ".claude/settings.json": { model: "m", hooks: hooksThatRun("settings") } };
    const inline = { ...inSettings, [MANIFEST]: { hooks: hooksThatRun("inline") } };
    const inFile = { ...inline, "hooks/hooks.json": { hooks: hooksThatRun("file") } };
    assert.deepEqual(contentsOf(inFile).hooks, hooksThatRun("file"));
    assert.deepEqual(contentsOf(inline).hooks, hooksThatRun("inline"));
    assert.deepEqual(contentsOf(inSettings).hooks, hooksThatRun("settings"));
    assert.deepEqual(contentsOf(inSettings).settings, { model: "m" });
  });

  it("is refused where the agent would ignore a file in silence", () => {
    assert.throws(() => contentsOf({ [MANIFEST]: '{ "name": "a", }' }), /not valid JSON/);
    assert.throws(() => contentsOf({ "hooks/hooks.json": { hooks: { Stop: {} } } }), /hooks\.Stop/);
  });
});
