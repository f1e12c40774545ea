import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { loadBench } from "../../lib/bench/bench.ts";
import { exists, namesIn } from "../../lib/system/files.ts";
import { git } from "../../lib/system/git/git.ts";
import { expectExit, scratch, start, until } from "../support/flowbench.ts";
import { sentBy } from "../support/requests.ts";
import {
  gitSource,
  npmTarball,
  privateBench,
  privateCache,
  skill,
  skills,
  SUPERPOWERS,
} from "../support/stand_in_packs.ts";
import { writeFiles } from "../support/tiny_bench.ts";

const add = async (bench, ...args) =>
  (await expectExit(0, ["packs", "add", ...args, "--json"], bench)).json();
const refusal = async (bench, ...args) =>
  (await expectExit(2, ["packs", "add", ...args], bench)).stderr;

async function wiredSkills(bench, config) {
  const work = scratch("work");
  const { args } = (await expectExit(0, ["prep", config, work, "--json"], bench)).json();
  const root = args.includes("--plugin-dir") ? args[1] : join(work, ".claude");
  return namesIn(join(root, "skills"));
}

describe("packs add", () => {
  it("brings a shipped pack's configs and rules into a new bench, in two versions", async () => {
    const { git: clone } = await gitSource(SUPERPOWERS);
    await git(clone, ["tag", "v1"]);
    const second = await gitSource(skills("skills", ["later"]), clone);
    const bench = { cwd: scratch("new"), env: { XDG_CACHE_HOME: privateCache() } };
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

  it("takes a git URL, a folder and an npm package, and wires a plugin as one", async () => {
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
      ["typed", "plugin", { folder: "packs/typed" }],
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
      const otherMachine = { ...bench, env: { XDG_CACHE_HOME: privateCache() } };
      assert.deepEqual(await wiredSkills(otherMachine, plugin), [wanted]);
    }
  });

  it("adds a plugin's dependencies from its marketplace, and names one that is elsewhere", async () => {
    const plugin = (name, dependencies) => ({
      [`${name}/.claude-plugin/plugin.json`]: { name, dependencies },
      ...skills(`${name}/skills`, [`of-${name}`]),
    });
    const market = writeFiles(scratch("market"), {
      ".claude-plugin/marketplace.json": {
        plugins: ["top", "base", "needy"].map((name) => ({ name, source: `./${name}` })),
      },
      ...plugin("top", [{ name: "base", version: "^1" }]),
      ...plugin("base", []),
      ...plugin("needy", ["base", "far@elsewhere"]),
    });
    const bench = privateBench();
    assert.match(await refusal(bench, market, "--plugin", "needy"), /depends on the plugin far/);
    assert.deepEqual(namesIn(join(bench.cwd, "packs")), []);
    assert.deepEqual((await add(bench, market, "--plugin", "top")).dependencies, ["base"]);
    const { sent } = await sentBy("top", bench);
    assert.ok(sent.includes("top:of-top") && sent.includes("base:of-base"));

    writeFiles(bench.cwd, { "packs/configs.jsonc": { configs: { top: { packs: ["top"] } } } });
    const { stderr } = await expectExit(2, ["run", "top", "--rehearse"], bench);
    assert.match(stderr, /pack top depends on the plugin base/);
  });

  it("refuses a plugin that the CLI cannot load whole, in the CLI's words", async () => {
    const folder = writeFiles(scratch("kit"), {
      ".claude-plugin/plugin.json": { name: "kit", skills: ["./gone"] },
      ...skills("skills", ["plan"]),
    });
    assert.match(
      await refusal(privateBench(), folder),
      /cannot load all of pack kit: .*found: gone/,
    );
  });

  it("loses no config when four run at once", async () => {
    const bench = privateBench();
    const names = ["a", "b", "c", "d"];
    await Promise.all(
      names.map((name) => add(bench, writeFiles(scratch(name), skills("skills", [name])))),
    );
    const { configs } = await loadBench(bench.cwd);
    assert.deepEqual(configs.map(({ name }) => name).sort(), [...names, "bare"].sort());
  });

  it("runs again after it was killed while it wrote", async () => {
    const bench = privateBench();
    const notes = Array.from({ length: 1500 }, (_, index) => [`skills/plan/${index}.txt`, ""]);
    const files = { ...skills("skills", ["plan"]), ...Object.fromEntries(notes) };
    const folder = writeFiles(scratch("kit"), files);
    const { pid, outcome } = await start(["packs", "add", folder], bench);
    await until(() => exists(join(bench.cwd, "packs/kit")));
    Deno.kill(pid, "SIGKILL");
    await outcome;
    // It may have ended first, and then it is whole.
    if (!exists(join(bench.cwd, "packs/configs.jsonc"))) await add(bench, folder);
    await expectExit(0, ["packs", "verify", "kit"], bench);
    assert.deepEqual((await loadBench(bench.cwd)).config("kit").packs, ["kit"]);
  });

  it("refuses a source with nothing to load, and writes nothing", async () => {
    const bench = privateBench();
    const folder = writeFiles(scratch("notes"), { "README.md": "Notes.\n" });
    assert.match(await refusal(bench, folder), /has nothing to load/);
    writeFiles(folder, { ".claude-plugin/plugin.json": "{," });
    assert.match(await refusal(bench, folder), /notes\/.claude-plugin\/plugin.json is not valid/);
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
