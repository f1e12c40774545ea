import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { exists, walk, writeText } from "../system/files.ts";
import { tempFolder } from "../system/places.ts";
import { readJsonObject } from "./contents.ts";
import { readPlugin } from "./plugin.ts";
import { writeSlimPack } from "./slim.ts";

const hook = [{ hooks: [{ type: "command", command: "true" }] }];

describe("a slim pack", () => {
  it("lacks the parts wherever the pack declares them, and names no path that is gone", () => {
    using scratch = tempFolder();
    const [folder, slim] = ["kit", "slim"].map((name) => join(scratch.path, name));
    const files = {
      ".claude-plugin/plugin.json": JSON.stringify({
        name: "kit",
        lspServers: { ts: { command: "ts" } },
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
    const report = {
      commands: [["plan"], ["build"]],
      agents: [],
      hookEvents: ["Stop", "SessionStart"],
    };
    const without = ["skill:Plan", "hook:Stop", "mcp:notes", "extra:lspServers"];
    writeSlimPack({ name: "kit", folder, report }, without, slim);

    const { skills, hooks, mcpServers } = readPlugin(slim, report);
    assert.deepEqual(skills.map(({ name }) => name), ["build"]);
    assert.deepEqual(Object.keys({ ...hooks, ...mcpServers }), ["SessionStart", "db"]);
    const plugin = readJsonObject(join(slim, ".claude-plugin/plugin.json"));
    assert.deepEqual([plugin.skills, plugin.lspServers], [["./more/build"], undefined]);
    assert.deepEqual(walk(folder), Object.keys(files).sort());
  });

  it("keeps the skills beside one at the top that is left out", () => {
    using scratch = tempFolder();
    const [folder, slim] = ["kit", "slim"].map((name) => join(scratch.path, name));
    for (const path of ["SKILL.md", "plan/SKILL.md"]) writeText(join(folder, path), "Do it.");
    writeSlimPack({ name: "kit", folder, source: {} }, ["skill:kit"], slim);
    assert.deepEqual(walk(slim), ["plan/SKILL.md"]);
  });

  it("removes nothing through a link that leads out of the pack", () => {
    using scratch = tempFolder();
    const [folder, shared] = ["kit", "shared"].map((name) => join(scratch.path, name));
    writeText(join(shared, "plan/SKILL.md"), "Plan.");
    writeText(join(folder, "README.md"), "");
    Deno.symlinkSync(shared, join(folder, "skills"));
    assert.throws(
      () =>
        writeSlimPack(
          { name: "kit", folder, source: {} },
          ["skill:plan"],
          join(scratch.path, "slim"),
        ),
      /behind a link/,
    );
    assert.ok(exists(join(shared, "plan/SKILL.md")));
  });
});
