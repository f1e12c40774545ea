import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { packManifestSchema } from "../bench/pack_schema.ts";
import { makeFolder, walk, writeText } from "../system/files.ts";
import { git } from "../system/git/git.ts";
import { initRepo } from "../system/git/repo.ts";
import { tempFolder } from "../system/places.ts";
import { projectFiles, unignoredFiles } from "./own_files.ts";
import { loadPack } from "./pack.ts";
import { droppedHooks } from "./plugin.ts";

const MANIFEST = ".claude-plugin/plugin.json";

/** A content that starts with an arrow is a link. */
function write(root, files) {
  for (const [path, content] of Object.entries(files)) {
    const text = typeof content === "string" ? content : JSON.stringify(content);
    makeFolder(dirname(join(root, path)));
    if (text.startsWith("-> ")) Deno.symlinkSync(text.slice(3), join(root, path));
    else writeText(join(root, path), text);
  }
}

async function packOf(files, report = {}, manifest = {}) {
  using bench = tempFolder();
  write(join(bench.path, "kit"), files);
  const fields = packManifestSchema.parse({ source: { folder: "kit" }, ...manifest });
  const pack = await loadPack(
    { ...fields, name: "kit", root: bench.path, path: null },
    () => ({ commands: [], agents: [], hookEvents: [], ...report }),
  );
  return {
    ...pack,
    skillNames: pack.skills.map(({ name }) => name).sort(),
    brought: walk(pack.folder),
    placed: projectFiles(pack, pack.folder).sort(),
  };
}

const skills = (...folders) => Object.fromEntries(folders.map((one) => [`${one}/SKILL.md`, ""]));
const runs = (command, event = "Stop") => ({
  [event]: [{ hooks: [{ type: "command", command }] }],
});

describe("a folder of skills", () => {
  it("has them at any depth, and names those that it leaves out", async () => {
    const pack = await packOf(skills("a", "group/deep/b", "a/template", "test/fixture", "more/a"));
    assert.deepEqual(pack.skillNames, ["a", "b"]);
    assert.deepEqual(
      pack.leftOut.sort(),
      ["a/template/SKILL.md", "more/a/SKILL.md", "test/fixture/SKILL.md"],
    );
  });

  it("has the skills beside one at its top, and one that is called test", async () => {
    const pack = await packOf(skills(".", "review", "test", "other-host/skills/x"));
    assert.deepEqual(pack.skillNames, ["kit", "review", "test"]);
    assert.deepEqual(pack.leftOut, ["other-host/skills/x/SKILL.md"]);
  });

  it("names a command by its path", async () => {
    const { commands } = await packOf({ "commands/opsx/apply.md": "", "commands/notes.txt": "" });
    assert.deepEqual(Object.keys(commands), ["opsx:apply"]);
  });

  it("is refused where the agent would ignore a file in silence", async () => {
    await assert.rejects(packOf({ ".claude/settings.json": '{ "a": 1, }' }), /not valid JSON/);
    await assert.rejects(packOf({ "hooks/hooks.json": { hooks: { Stop: {} } } }), /hooks\.Stop/);
    await assert.rejects(packOf({ "skills/a/skill.md": "" }), /rename it to SKILL.md/);
  });
});

describe("a repo with a .claude folder", () => {
  it("brings its parts and what they use, and nothing else", async () => {
    const pack = await packOf({
      ".gitignore": ".env\n",
      ".env": "TOKEN=1",
      ".claude/settings.json": {
        hooks: {
          ...runs('python3 "$CLAUDE_PROJECT_DIR"/.claude/hooks/stop.py --env .env'),
          ...runs("sh scripts/check.sh src", "SessionStart"),
        },
      },
      ".claude/hooks/stop.py": "import helper",
      ".claude/hooks/helper.py": "",
      ".claude/rules/team.md": "",
      ".claude/docs/style.md": "",
      ".claude/plans/done.md": "",
      ".claude/skills/plan": "-> ../../.agents/skills/plan",
      ".agents/skills/plan/SKILL.md": "Read .claude/docs/style.md, and then src/app.js.",
      "scripts/check.sh": '. "$(dirname "$0")/common.sh"; node src/app.js',
      "scripts/common.sh": "",
      "scripts/release.sh": "",
      "src/app.js": "",
      ...skills("src/templates/theirs"),
    });
    assert.deepEqual(pack.skillNames, ["plan"]);
    assert.deepEqual(pack.leftOut, ["src/templates/theirs/SKILL.md", ".claude/plans"]);
    const placed = [
      ".claude/docs/style.md",
      ".claude/hooks/helper.py",
      ".claude/hooks/stop.py",
      ".claude/rules/team.md",
      "scripts/check.sh",
      "scripts/common.sh",
    ];
    assert.deepEqual(pack.placed, placed);
    const wired = [".agents/skills/plan/SKILL.md", ".claude/settings.json", ".claude/skills/plan"];
    assert.deepEqual(pack.brought, [...placed, ...wired].sort());
  });
});

describe("a plugin", () => {
  it("has the parts that the CLI reports, wherever plugin.json puts them", async () => {
    const pack = await packOf({
      [MANIFEST]: {
        name: "kit",
        skills: ["./more", "../outside"],
        commands: ["./commands/ship.md"],
        hooks: ["./more.json", { hooks: runs("inline") }],
        lspServers: {},
      },
      "hooks/hooks.json": { description: "Ours.", hooks: runs("usual") },
      "more.json": { hooks: { ...runs("more"), ...runs("unknown", "OtherHostsEvent") } },
      "commands/ship.md": "",
      "commands/draft.md": "",
      "agents/one.md": "---\nname: critic\n---\n",
      "skills/quiet/SKILL.md": "---\nuser-invocable: false\n---\n",
      ".claude/settings.json": { model: "the maintainers'" },
      ...skills("more/a", "../outside/b", ".claude/skills/release"),
    }, {
      commands: [["a"], ["b"], ["ship"]],
      agents: ["critic"],
      hookEvents: ["Stop", "Stop", "Stop"],
    });
    assert.deepEqual(pack.skillNames, ["a", "quiet"]);
    assert.deepEqual(Object.keys({ ...pack.commands, ...pack.agents }), ["ship", "critic"]);
    assert.deepEqual(
      Object.values(pack.hooks).flat().map(({ hooks }) => hooks[0].command),
      ["usual", "more", "inline", "unknown"],
    );
    assert.deepEqual(droppedHooks(pack.hooks, pack.report), ["OtherHostsEvent"]);
    assert.deepEqual(droppedHooks(pack.hooks, { hookEvents: ["Stop", "OtherHostsEvent"] }), [
      "Stop",
    ]);
    assert.deepEqual(pack.settings, {});
    assert.deepEqual(pack.pluginOnly, ["extra:lspServers", "command:b"]);
    assert.deepEqual(pack.leftOut, [
      ".claude/skills/release/SKILL.md",
      "commands/draft.md",
    ]);
  });

  it("gives its servers the defaults of its options", async () => {
    const { mcpServers } = await packOf({
      [MANIFEST]: { name: "kit", userConfig: { port: { default: 80 }, key: { required: true } } },
      ".mcp.json": { db: { command: "db", args: ["${user_config.port}", "${user_config.key}"] } },
    });
    assert.deepEqual(mcpServers.db.args, ["80", "${user_config.key}"]);
  });
});

describe("what git ignores", () => {
  it("is not brought by a folder with an installer either", async () => {
    const files = { ".gitignore": ".env\n", ".env": "TOKEN=1", "setup.sh": "" };
    const { brought } = await packOf(files, {}, { install: { run: "sh $PACK/setup.sh" } });
    assert.deepEqual(brought, [".gitignore", "setup.sh"]);
  });

  it("follows the rules of the repo above, of a repo inside, and not of one that ignores it all", async () => {
    using repo = tempFolder();
    write(repo.path, {
      ".gitignore": ".env\ndist/\nprivate/\n",
      "kit/.env": "",
      "kit/dist/tracked.js": "",
      "kit/dist/stale.js": "",
      "kit/inner/.gitignore": "key\n",
      "kit/inner/key": "",
      "private/kit/.gitignore": "key\n",
      "private/kit/key": "",
      "private/kit/SKILL.md": "",
    });
    await initRepo(repo.path);
    await initRepo(join(repo.path, "kit/inner"));
    await git(repo.path, ["add", "-f", "kit/dist/tracked.js"]);
    const filesIn = (folder) => unignoredFiles(join(repo.path, folder));
    assert.deepEqual(await filesIn("kit"), ["dist/tracked.js", "inner/.gitignore"]);
    assert.deepEqual(await filesIn("private/kit"), [".gitignore", "SKILL.md"]);
  });
});
