import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { exists, walk, writeText } from "../system/files.ts";
import { tempFolder } from "../system/places.ts";
import { readContents, readJsonObject } from "./contents.ts";
import { writeSlimPack } from "./slim.ts";

const hook = [{ hooks: [{ type: "command", command: "true" }] }];

describe("a slim pack", () => {
  it("lacks the parts wherever the pack declares them, and names no path that is gone", () => {
    using scratch = tempFolder();
    const [folder, slim] = ["kit", "slim"].map((name) => join(scratch.path, name));
    const files = {
      ".claude-plugin/plugin.json": JSON.stringify({
        name: "kit",
        skills: ["./more/plan", "./more/build"],
        hooks: { Stop: hook, SessionStart: hook },
        mcpServers: { notes: { command: "a" }, db: { command: "b" } },
      }),
      ".mcp.json": JSON.stringify({ notes: { command: "c" } }),
      "more/plan/SKILL.md": "Plan.",
      "more/build/SKILL.md": "Build.",
      "skills/plan/SKILL.md": "Plan again.",
    };
    for (const [path, text] of Object.entries(files)) writeText(join(folder, path), text);
    writeSlimPack({ name: "kit", folder }, ["skill:Plan", "hook:Stop", "mcp:notes"], slim);

    const { skills, hooks, mcpServers } = readContents(slim);
    assert.deepEqual(skills.map(({ name }) => name), ["build"]);
    assert.deepEqual(Object.keys({ ...hooks, ...mcpServers }), ["SessionStart", "db"]);
    const plugin = readJsonObject(join(slim, ".claude-plugin/plugin.json"));
    assert.deepEqual(plugin.skills, ["./more/build"]);
    assert.deepEqual(walk(folder), Object.keys(files).sort());
  });

  it("removes nothing through a link that leads out of the pack", () => {
    using scratch = tempFolder();
    const [folder, shared] = ["kit", "shared"].map((name) => join(scratch.path, name));
    writeText(join(shared, "plan/SKILL.md"), "Plan.");
    writeText(join(folder, "README.md"), "");
    Deno.symlinkSync(shared, join(folder, "skills"));
    assert.throws(
      () => writeSlimPack({ name: "kit", folder }, ["skill:plan"], join(scratch.path, "slim")),
      /behind a link/,
    );
    assert.ok(exists(join(shared, "plan/SKILL.md")));
  });
});
