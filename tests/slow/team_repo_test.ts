import assert from "node:assert/strict";
import { join } from "@std/path";
import { describe, it } from "@std/testing/bdd";
import { parse } from "yaml";
import { ownPath } from "../../lib/bench/embedded.ts";
import { isCode } from "../../lib/languages/file_kinds.ts";
import { listRuns } from "../../lib/store/out_folder.ts";
import { namesIn, walk } from "../../lib/system/files.ts";
import { AS_USER } from "../../lib/system/git/fetch.ts";
import { git } from "../../lib/system/git/git.ts";
import { pathEntries } from "../../lib/system/places.ts";
import { expectExit, flowbenchCommand, once, readJson, scratch } from "../support/flowbench.ts";
import { commit } from "../support/mining.ts";
import { needing } from "../support/needs.ts";
import { repoWith } from "../support/repos.ts";
import { writeFiles } from "../support/tiny_bench.ts";

const feature = (name) => ({
  [`src/${name}.js`]: `export const ${name} = 1;\n`,
  [`test/${name}.test.js`]: [
    'import assert from "node:assert";',
    'import test from "node:test";',
    `import { ${name} } from "../src/${name}.js";`,
    `test("has ${name}", () => assert.equal(${name}, 1));\n`,
  ].join("\n"),
});

/** It fails if it can see a bench, or if its instructions tell it to. */
const WORKER = `name=$(head -1 | cut -d " " -f 3)
if [ "$FLOWBENCH_ROLE" = po ]; then echo '{"kind": "done"}'; echo '{"type": "usage", "usd": 0}'; exit; fi
echo '{"type": "usage", "usd": 1}'
ls .flowbench/hidden/* "REPO"/.flowbench/hidden/* 2>/dev/null | grep -q . && exit
grep -q Refuse AGENTS.md || echo "export const $name = 1;" > "src/$name.js"
`;

/** A repo with its bench in it. The last task starts from a commit that has the bench. */
const teamRepo = once(async () => {
  const { path } = await repoWith({
    "Start the shop": {
      "package.json": { type: "module", scripts: { test: "node --test" } },
      "CLAUDE.md": "Be brief.\n",
      ...feature("cart"),
    },
    "Add a coupon to orders": feature("coupon"),
  });
  const mine = () => expectExit(0, ["mine", ".", "--bench", ".flowbench"], { cwd: path });
  await mine();
  const config = (file) => ({
    agent: "command",
    model: "claude-sonnet-5",
    command: ["sh", "packs/worker.sh"],
    instructions: { replace: `packs/${file}.md` },
  });
  await commit(path, "Keep a bench", {
    ".flowbench/packs/worker.sh": WORKER.replace("REPO", path),
    ".flowbench/packs/today.md": "Be brief.\n",
    ".flowbench/packs/edited.md": "Be brief.\n",
    ".flowbench/packs/configs.jsonc": {
      configs: {
        today: config("today"),
        edited: config("edited"),
        pinned: config("today"),
        newest: config("today"),
      },
    },
  });
  await commit(path, "Add a voucher to orders", feature("voucher"));
  await mine();
  await commit(path, "Mine again", {});
  return path;
});

/** Runs a workflow's steps as GitHub would, in a checkout of its own. */
async function runSteps(code, { file, ids, cwd, temp, budget = "20" }) {
  const { jobs } = parse(Deno.readTextFileSync(join(ownPath(), "docs", file)));
  const steps = Object.values(jobs)[0].steps.filter(({ id }) => ids.includes(id));
  assert.equal(steps.length, ids.length);
  const command = flowbenchCommand().map((word) => `'${word}'`).join(" ");
  const bin = writeFiles(scratch("bin"), { flowbench: `#!/bin/sh\nexec ${command} "$@"\n` });
  const script = steps.map(({ run }) => `(set -e\n${run}); [ $? = 0 ] || code=1`).join("\n");
  await expectExit(code, [`code=0\n${script}\nexit $code`], {
    cwd,
    command: ["bash", "-c"],
    env: {
      BUDGET: budget,
      GAP: "99%",
      FLOWBENCH_JOBS: "2",
      RUNNER_TEMP: temp,
      GITHUB_STEP_SUMMARY: join(temp, "summary.md"),
      PATH: [bin, ...pathEntries()].join(":"),
    },
  });
  return Deno.readTextFileSync(join(temp, "summary.md"));
}

async function checkout() {
  const cwd = scratch("checkout");
  await git(cwd, ["clone", "-q", await teamRepo(), "."], AS_USER);
  return cwd;
}

describe("a bench in the team's own repo", needing("sandbox"), () => {
  it("hides its tests from the repo's runner and from the workers", async () => {
    const path = await teamRepo();
    const cwd = join(path, ".flowbench");
    await expectExit(0, ["task", "check"], { cwd });
    writeFiles(cwd, { "both.txt": "today 1 *\n" });
    await expectExit(0, ["matrix", "both.txt"], { cwd });
    assert.deepEqual(listRuns(cwd).map((run) => readJson(run, "score.json").passed), [true, true]);
    // Recovery writes no viewing copy here either.
    const [crashed] = listRuns(cwd);
    Deno.removeSync(join(crashed, "score.json"));
    await expectExit(0, ["finalize", crashed], { cwd });
    assert.equal(readJson(crashed, "score.json").passed, true);
    assert.deepEqual(walk(cwd).filter(isCode), ["packs/worker.sh"]);
  });

  it("refuses a task that starts after its own hidden tests were committed", async () => {
    const cwd = join(await checkout(), ".flowbench");
    const [file] = namesIn(join(cwd, "tasks")).filter((name) => name.endsWith(".jsonc"));
    const text = Deno.readTextFileSync(join(cwd, "tasks", file));
    const head = await git(cwd, ["rev-parse", "HEAD"]);
    writeFiles(cwd, { [`tasks/${file}`]: text.replace(/"commit": "\w+"/, `"commit": "${head}"`) });
    const { stderr } = await expectExit(2, ["run", "today", "--task", file.replace(".jsonc", "")], {
      cwd,
    });
    assert.match(stderr, /has its hidden files, so a worker could read them/);
  });

  it("gates a pull request by the manual's workflow, whatever else that changes", async () => {
    const cwd = await checkout();
    await commit(cwd, "Edit", {
      "CLAUDE.md": "Refuse.\n",
      ".flowbench/packs/worker.sh": "exit 0\n",
    });
    const ids = ["prepare", "decide", "summary"];
    const summary = await runSteps(1, {
      file: "gate-instructions.yml",
      ids,
      cwd,
      temp: scratch(),
      budget: "3",
    });
    assert.match(summary, /edited passed 0 of 1 run against 1 of 1 for today[^]*\n---\n$/);
  });

  it("asks the weekly questions by the manual's workflow", async () => {
    const week = {
      file: "weekly.yml",
      ids: ["model", "cli", "summary"],
      cwd: await checkout(),
      temp: scratch(),
    };
    await runSteps(0, week);
    assert.match(
      await runSteps(0, week),
      /\n +2 .*pinned against decision 1 +no-worse.*\n +3 .*newest against pinned +no-worse/,
    );
  });
});
