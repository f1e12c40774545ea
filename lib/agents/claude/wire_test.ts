import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { writeText } from "../../system/files.ts";
import { tempFolder } from "../../system/places.ts";
import { checkSetup } from "./wire.ts";

const HOOK = { type: "hook", event: "SessionStart", ok: true, output: "" };
const EXPECTED = {
  work: "/nowhere/app",
  plugins: ["kit"],
  managedPlugins: ["company"],
  startHooks: 1,
  entryPoints: [["kit:plan"]],
  known: ["ours"],
};
const LOADED = { skills: ["kit:plan", "ours", "debug"], commands: [], plugins: ["kit"] };

function check(init = {}, { expected = {}, before = [HOOK], resumed = false } = {}) {
  return checkSetup({ ...EXPECTED, ...expected }, {
    init: { ...LOADED, ...init },
    before,
    resumed,
  });
}

describe("checkSetup", () => {
  it("accepts the packs' skills beside the repo's and the CLI's own", () => {
    assert.equal(check(), null);
    assert.equal(
      check({ plugins: ["kit", "company"], skills: ["kit:plan", "company:lint"] }),
      null,
    );
  });

  it("names what is missing, and what is foreign", () => {
    assert.equal(check({ plugins: [] }), "plugins that did not load: kit");
    assert.equal(check({ skills: ["plan"] }), "skills or commands that did not load: kit:plan");
    assert.equal(check({ plugins: ["kit", "theirs"] }), "foreign plugins: theirs");
    assert.equal(check({ skills: ["kit:plan", "theirs:lint"] }), "foreign skills: theirs:lint");
  });

  it("knows a skill for foreign if a folder above the work copy holds it", () => {
    using above = tempFolder();
    writeText(join(above.path, ".claude/skills/debug/SKILL.md"), "");
    assert.equal(
      check({}, { expected: { work: join(above.path, "deep/app") } }),
      "foreign skills: debug",
    );
  });

  it("wants a start hook in a new session, and not in a resumed one", () => {
    assert.match(check({}, { before: [] }), /did not fire/);
    assert.equal(check({}, { before: [], resumed: true }), null);
  });
});
