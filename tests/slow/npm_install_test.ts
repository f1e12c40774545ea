import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { ownPath } from "../../lib/bench/embedded.ts";
import { copyFiles, exists, namesIn } from "../../lib/system/files.ts";
import { git, gitList } from "../../lib/system/git/git.ts";
import { initRepo } from "../../lib/system/git/repo.ts";
import { npmTool } from "../../lib/system/npm_tool.ts";
import { runTool } from "../../lib/system/shell.ts";
import { VERSION } from "../../lib/system/version.ts";
import { packBench } from "../../tools/pack_bench.ts";
import { expectExit, readJson, scratch } from "../support/flowbench.ts";
import { tinyBench } from "../support/tiny_bench.ts";

/** The flags that the manual gives for this kind of source. */
function flagsFor(source) {
  const manual = Deno.readTextFileSync(join(ownPath(), "docs/install.md"));
  const kind = source.startsWith("git+") ? "git\\+" : "\\./";
  return RegExp(`npm install (-[^\`]*) ${kind}`).exec(manual)[1].split(" ");
}

/** The newest npm is the strictest about where a package may come from. */
async function npm(cwd, ...args) {
  const { code, stderr } = await runTool([
    join(await npmTool({ npm: "12.2.3" }), "node_modules/.bin/npm"),
    ...args,
    "--no-audit",
    "--no-fund",
    "--ignore-scripts",
  ], { cwd });
  assert.equal(code, 0, stderr);
}

const SOURCES = {
  async "a tarball"() {
    const folder = scratch();
    await npm(ownPath(), "pack", "--pack-destination", folder);
    return join(folder, namesIn(folder)[0]);
  },
  async "a git URL"() {
    const repo = scratch("flowbench");
    const files = await gitList(ownPath(), [
      "ls-files",
      "-z",
      "--cached",
      "--others",
      "--exclude-standard",
    ]);
    copyFiles(ownPath(), repo, files.filter((path) => exists(join(ownPath(), path))));
    await initRepo(repo);
    await git(repo, ["add", "-A"]);
    await git(repo, ["commit", "-qm", "Release"]);
    return `git+file://${repo}`;
  },
};

describe("npm install -g", () => {
  for (const [name, source] of Object.entries(SOURCES)) {
    it(`of ${name} validates and rehearses outside the checkout, with the whole bench`, async () => {
      const [prefix, cwd] = [scratch("global prefix"), scratch()];
      const from = await source();
      await npm(cwd, "install", ...flagsFor(from), "--prefix", prefix, from);
      const options = { cwd, command: [join(prefix, "bin/flowbench")] };
      const installed = join(prefix, "lib/node_modules/flowbench");
      assert.equal(readJson(installed, "package.json").version, VERSION);
      assert.equal(packBench(installed).hash, packBench(ownPath()).hash);
      const { tasks } = (await expectExit(0, ["task", "list", "--json"], options)).json();
      assert.ok(tasks.some(({ name }) => name === "F1"));

      const tiny = { ...options, cwd: tinyBench() };
      const { stdout } = await expectExit(0, ["validate", "1", "2"], tiny);
      assert.match(stdout, /hidden 2\/2[^]*hidden 0\/2/);
      const rehearsed = await expectExit(0, ["run", "bare", "--rehearse", "--json"], tiny);
      assert.equal(rehearsed.json().passed, true);
    });
  }
});
