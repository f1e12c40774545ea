import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { exists, isInside, namesIn, walk } from "../lib/system/files.ts";
import { git } from "../lib/system/git/git.ts";
import { expectExit, readJson, scratch } from "./support/flowbench.ts";
import {
  gitSource,
  npmTarball,
  privateBench,
  skill,
  skills,
  workflowBench,
} from "./support/stand_in_packs.ts";
import { writeFiles } from "./support/tiny_bench.ts";

const CONFIGS = { "packs/configs.jsonc": { configs: { mine: { packs: ["mine"] } } } };
const cached = ({ env }, ending) => {
  const root = join(env.XDG_CACHE_HOME, "flowbench/packs");
  return join(root, walk(root).find((path) => path.endsWith(ending)));
};

describe("packs", () => {
  it("fetches the pinned commit from a clone, names each file that changes in the cache, and restores it", async () => {
    const { git: clone, commit } = await gitSource(skills("skills", ["plan", "build"]));
    await gitSource(skills("skills", ["later"]), clone);
    const bench = privateBench({
      ...CONFIGS,
      "packs/mine.jsonc": { source: { git: join(scratch(), "gone"), commit } },
    });
    assert.match(
      (await expectExit(3, ["packs", "fetch", "mine"], bench)).stderr,
      /packs fetch mine --from/,
    );
    await expectExit(0, ["packs", "fetch", "mine", "--from", clone], bench);

    const folder = join(cached(bench, "plan/SKILL.md"), "../..");
    writeFiles(folder, { "plan/SKILL.md": "changed", "extra/SKILL.md": skill("extra") });
    Deno.removeSync(join(folder, "build/SKILL.md"));
    assert.deepEqual(
      (await expectExit(1, ["packs", "verify", "--json"], bench)).json().packs[0].faults.sort(),
      [
        "skills/build/SKILL.md was removed",
        "skills/extra/SKILL.md was added",
        "skills/plan/SKILL.md was changed",
      ],
    );
    const refused = await expectExit(1, ["run", "mine", "--rehearse"], bench);
    assert.match(
      refused.stderr,
      /plan\/SKILL.md was changed.*`flowbench packs fetch mine` restores it/,
    );

    await expectExit(0, ["packs", "fetch", "mine", "--from", clone], bench);
    assert.deepEqual(namesIn(folder), ["build", "plan"]);
  });

  it("pins a tag as its commit and hash, keeps the manifest's comments, and then refuses other content", async () => {
    const first = await gitSource(skills("skills", ["plan"]));
    const second = await gitSource(skills("skills", ["build"]), first.git);
    await git(first.git, ["tag", "-a", "v2", "-m", "Two"]);
    const bench = privateBench({
      "packs/mine.jsonc": `// Ours.\n${JSON.stringify({ source: first })}\n`,
    });
    const manifest = () => Deno.readTextFileSync(join(bench.cwd, "packs/mine.jsonc"));
    assert.match(
      (await expectExit(2, ["packs", "pin", "mine", "v3"], bench)).stderr,
      /no commit, tag or branch "v3"/,
    );

    const [{ source, hash }] =
      (await expectExit(0, ["packs", "pin", "mine", "v2", "--json"], bench)).json().packs;
    assert.deepEqual(source, second);
    assert.match(manifest(), new RegExp(`^// Ours.\n[^]*${second.commit}[^]*"hash": "${hash}"`));

    writeFiles(bench.cwd, { "packs/mine.jsonc": { source: first, hash } });
    assert.match(
      (await expectExit(1, ["packs", "fetch", "mine"], bench)).stderr,
      new RegExp(`pins ${hash}`),
    );
  });

  it("takes an npm pack from a tarball without its scripts, and fetches the rest when one cannot be had", async () => {
    const marker = join(scratch(), "ran");
    const scripts = Object.fromEntries(
      ["prepack", "prepare", "postinstall"].map((name) => [name, `touch ${marker}`]),
    );
    const tarball = await npmTarball(
      { name: "mine", version: "1.0.0", scripts },
      skills("skills", ["plan"]),
    );
    const source = await gitSource(skills("skills", ["build"]));
    const bench = privateBench({
      "packs/gone.jsonc": { source: { ...source, git: join(scratch(), "gone") } },
      "packs/mine.jsonc": { source: { npm: "mine", version: "1.0.0" } },
      "packs/other.jsonc": { source },
    });
    await expectExit(0, ["packs", "fetch", "mine", "--from", tarball], bench);
    assert.ok(exists(cached(bench, "plan/SKILL.md")) && !exists(marker));
    const { packs } = (await expectExit(3, ["packs", "fetch", "--json"], bench)).json();
    assert.deepEqual(packs.map(({ fetched }) => fetched), [false, true, true]);
  });

  it("says of each shipped pack whether it was run for real", async () => {
    const { stdout } = await expectExit(0, ["packs", "list"], { cwd: scratch() });
    const saying = (text) =>
      stdout.split("\n").filter((line) => line.includes(text)).map((line) => line.split(" ")[0]);
    assert.deepEqual(saying("never with a real model"), [
      "bmad",
      "checklist",
      "gsd",
      "mattpocock-skills",
      "openspec",
      "spec-kit",
      "superpowers",
    ]);
    assert.deepEqual(saying("stand-in"), ["add", "agentic-flow"]);
  });
});

describe("prep", () => {
  it("commits the set-up files before the base, and wires one pack in the project and one as a plugin", async () => {
    const bench = await workflowBench({ "tasks/app/CLAUDE.md": "House rules.\n" });
    const work = scratch("work");
    const { base, args } = (await expectExit(0, ["prep", "both", work, "--json"], bench)).json();
    assert.equal(await git(work, ["rev-parse", "HEAD"]), base);
    assert.equal(await git(work, ["status", "--porcelain"]), "");
    assert.deepEqual((await git(work, ["show", "--name-only", "--format="])).split("\n"), [
      "CLAUDE.md",
      ...["domain", "issue-tracker", "triage-labels"].map((name) => `docs/agents/${name}.md`),
    ]);
    assert.match(
      Deno.readTextFileSync(join(work, "CLAUDE.md")),
      /^House rules.\n\n## Agent skills/,
    );
    const wired = namesIn(join(work, ".claude/skills"));
    assert.deepEqual(
      ["implement", "unpromoted", "brainstorming"].filter((name) => wired.includes(name)),
      [
        "implement",
      ],
    );
    const plugin = args[args.indexOf("--plugin-dir") + 1];
    assert.ok(exists(join(plugin, "hooks/start")) && !isInside(plugin, work), plugin);
  });

  it("merges the settings of the repo and of stacked packs, and reports a skill that two packs have", async () => {
    const hooked = (command) => ({ hooks: { Stop: [{ hooks: [{ type: "command", command }] }] } });
    const bench = privateBench({
      "tasks/app/.claude/settings.json": { ...hooked("echo repo"), env: { A: "repo", B: "repo" } },
      "tasks/app/tool.json": { mine: true },
      "packs/configs.jsonc": { configs: { stack: { packs: ["one", "two"] } } },
      ...Object.fromEntries(["one", "two"].flatMap((name) => [
        [`packs/${name}.jsonc`, {
          source: { folder: `packs/${name}` },
          setupFiles: [{ path: "tool.json", text: `{"${name}": 1}` }],
        }],
        [`packs/${name}/.claude/settings.json`, { ...hooked(`echo ${name}`), env: { B: name } }],
        [`packs/${name}/skills/plan/SKILL.md`, `${skill("plan")}From ${name}.`],
      ])),
    });
    const work = scratch("work");
    const { stderr } = await expectExit(0, ["prep", "stack", work], bench);
    assert.match(stderr, /"plan" is in both one and two; the name goes to two/);
    assert.match(Deno.readTextFileSync(join(work, ".claude/skills/plan/SKILL.md")), /From two/);
    assert.deepEqual(readJson(work, "tool.json"), { mine: true, one: 1, two: 1 });
    const { env, hooks } = readJson(work, ".claude/settings.json");
    assert.deepEqual(env, { A: "repo", B: "two" });
    assert.deepEqual(hooks.Stop.map((group) => group.hooks[0].command.split(" ").at(-1)), [
      "repo",
      "one",
      "two",
    ]);
  });
});
