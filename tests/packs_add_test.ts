import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { loadBench } from "../lib/bench/bench.ts";
import { namesIn } from "../lib/system/files.ts";
import { git } from "../lib/system/git.ts";
import { expectExit, scratch } from "./support/flowbench.ts";
import {
  gitSource,
  npmTarball,
  privateBench,
  skill,
  skills,
  SUPERPOWERS,
} from "./support/stand_in_packs.ts";
import { writeFiles } from "./support/tiny_bench.ts";

const add = async (bench, ...args) =>
  (await expectExit(0, ["packs", "add", ...args, "--json"], bench)).json();
const refusal = async (bench, ...args) =>
  (await expectExit(2, ["packs", "add", ...args], bench)).stderr;

async function wiredSkills(bench, config) {
  const work = scratch("work");
  await expectExit(0, ["prep", config, work], bench);
  const folders = ["skills", `plugins/${config}/skills`];
  return folders.flatMap((folder) => namesIn(join(work, ".claude", folder)));
}

describe("packs add", () => {
  it("brings a shipped pack's configs and rules into a new bench, in two versions", async () => {
    const { git: clone } = await gitSource(SUPERPOWERS);
    await git(clone, ["tag", "v1"]);
    const second = await gitSource(skills("skills", ["later"]), clone);
    const bench = { cwd: scratch("new"), env: { XDG_CACHE_HOME: scratch("cache") } };
    await expectExit(0, ["init"], bench);
    const configsText = () => Deno.readTextFileSync(join(bench.cwd, "packs/configs.jsonc"));
    const before = configsText();

    const first = await add(bench, "superpowers", "--ref", "v1", "--from", clone);
    assert.deepEqual(first.configs, ["sp", "spd"]);
    const next = await add(bench, "superpowers", "--ref", "main", "--from", clone);
    assert.deepEqual(next.configs, ["superpowers-main", "superpowers-main-spd"]);
    assert.equal(next.pack.source.commit, second.commit);
    assert.notEqual(next.pack.hash, first.pack.hash);

    const { config } = await loadBench(bench.cwd);
    assert.deepEqual(config("spd").packs, ["superpowers"]);
    assert.deepEqual(config("superpowers-main-spd").packs, ["superpowers-main"]);
    assert.ok("brainstorming comes before code" in config("spd").conformance.rules);
    assert.ok(configsText().startsWith(before.replace(/\s*},\s*}\s*$/, "")));
    assert.match(await refusal(bench, "superpowers"), /already has a pack "superpowers"/);
    assert.match(await refusal(bench, "superpower"), /Did you mean "superpowers"/);
  });

  it("takes a git URL, a folder and an npm package, each with the wiring that works", async () => {
    const plugin = (name, body) => ({
      ".claude-plugin/plugin.json": { name },
      "skills/plan/SKILL.md": skill("plan") + body,
      ...skills("skills", ["review"]),
    });
    const repo = await gitSource(plugin("prefixed", "Then use prefixed:review."));
    const folder = writeFiles(scratch("folder"), plugin("typed", "Then run /review."));
    const tarball = await npmTarball(
      { name: "@our/kit", version: "1.2.0" },
      skills("skills", ["x"]),
    );
    const bench = privateBench();
    const added = [
      await add(bench, `file://${repo.git}`),
      await add(bench, folder),
      await add(bench, "@our/kit", "--from", tarball),
    ];
    assert.deepEqual(added.map(({ pack }) => [pack.name, pack.wiring, pack.source]), [
      ["prefixed", "plugin", { git: `file://${repo.git}`, commit: repo.commit }],
      ["typed", "project", { folder: "packs/typed" }],
      ["kit", "project", { npm: "@our/kit", version: "1.2.0" }],
    ]);
    assert.deepEqual(await wiredSkills(bench, "typed"), ["plan", "review"]);
  });

  it("lists a marketplace's plugins, and fetches the one chosen again on another machine", async () => {
    const elsewhere = await gitSource(skills("kit/skills", ["far"]));
    const source = await gitSource({
      ".claude-plugin/marketplace.json": {
        plugins: [
          { name: "near", source: "./plugins/near" },
          { name: "shared", source: "./", skills: ["./skills/one"] },
          { name: "far", source: { source: "git-subdir", url: elsewhere.git, path: "kit" } },
        ],
      },
      ...skills("plugins/near/skills", ["near"]),
      ...skills("skills", ["one", "two"]),
    });
    const bench = privateBench();
    const url = `file://${source.git}`;
    assert.match(await refusal(bench, url), /marketplace.*--plugin.*: near, shared, far/);
    for (const [plugin, wanted] of [["near", "near"], ["shared", "one"], ["far", "far"]]) {
      await add(bench, url, "--plugin", plugin);
      const otherMachine = { ...bench, env: { XDG_CACHE_HOME: scratch("cache") } };
      assert.deepEqual(await wiredSkills(otherMachine, plugin), [wanted]);
    }
  });

  it("refuses a source with nothing to load, and writes nothing", async () => {
    const bench = privateBench();
    const folder = writeFiles(scratch("notes"), { "README.md": "Notes.\n" });
    assert.match(await refusal(bench, folder), /has nothing to load/);
    assert.deepEqual(namesIn(join(bench.cwd, "packs")), []);
  });
});

describe("a manifest that was written by hand", () => {
  const benchWith = (source) =>
    privateBench({
      "packs/mine.jsonc": { source },
      "packs/configs.jsonc": { configs: { mine: { packs: ["mine"] } } },
    });

  it("is not run if its source is a marketplace", async () => {
    const bench = benchWith(
      await gitSource({
        ".claude-plugin/marketplace.json": { plugins: [{ name: "near", source: "./near" }] },
        ".claude/commands/release.md": "For those who work on the marketplace.\n",
        ...skills("near/skills", ["near"]),
      }),
    );
    const { stderr } = await expectExit(2, ["run", "mine", "--rehearse"], bench);
    assert.match(stderr, /pack mine is a marketplace.*: near/);
  });

  it("may name a tag, which `packs pin` turns into its commit", async () => {
    const source = await gitSource(skills("skills", ["plan"]));
    await git(source.git, ["tag", "v6.2.0"]);
    const bench = benchWith({ ...source, commit: "v6.2.0" });
    const { stderr } = await expectExit(2, ["run", "mine", "--rehearse"], bench);
    assert.match(stderr, /"v6.2.0".*`flowbench packs pin mine`/);
    await expectExit(0, ["packs", "pin"], bench);
    assert.deepEqual((await loadBench(bench.cwd)).pack("mine").source, source);
  });
});
