import { join } from "@std/path";
import { cachedFolder } from "../../lib/system/cache.ts";
import { pickVariables } from "../../lib/system/environment.ts";
import { remove, writeJson, writeText } from "../../lib/system/files.ts";
import { git } from "../../lib/system/git/git.ts";
import { initRepo } from "../../lib/system/git/repo.ts";
import { npmTool } from "../../lib/system/npm_tool.ts";
import { type Context, execute, type Figure, medians, timed } from "./measure.ts";

const RUNS = 100;
const LANES = 2;
/**
 * It also writes where it ran, so that no two runs leave the same work and share a cached answer.
 */
const AGENT = `#!/bin/sh
cat >/dev/null
if [ "$FLOWBENCH_ROLE" = po ]; then echo '{"kind":"done","reply":""}'; exit; fi
{ echo 42; pwd; } > src/answer.txt
echo Done.
`;
const CHECK = "grep -qx 42 src/answer.txt";

async function writeRepo(repo: string): Promise<void> {
  for (let file = 0; file < 20; file++) {
    writeText(join(repo, "src", `${file}.js`), `export const n = ${file};\n`.repeat(40));
  }
  await initRepo(repo);
  await git(repo, ["add", "-A"]);
  await git(repo, ["commit", "-qm", "Start"]);
}

/** A repo, an agent that ends at once, and a bench of the two. */
export async function writeStandInBench(
  folder: string,
): Promise<{ repo: string; agent: string; bench: string }> {
  const [repo, agent, bench] = ["repo", "agent", "bench"].map((name) => join(folder, name));
  await writeRepo(repo);
  writeText(agent, AGENT);
  Deno.chmodSync(agent, 0o755);
  writeJson(join(bench, "bench.jsonc"), {});
  writeJson(join(bench, "packs/configs.jsonc"), {
    configs: { bare: { agent: "command", command: [agent] } },
  });
  const source = { git: repo, commit: await git(repo, ["rev-parse", "HEAD"]) };
  writeJson(join(bench, "tasks/answer.jsonc"), {
    repo: source,
    oracle: { command: CHECK },
    requirements: [{ id: "R1" }],
  });
  writeText(join(bench, "tasks/answer.md"), "Write the answer.\n");
  writeText(join(bench, "matrix.txt"), `bare 1-${RUNS}\n`);
  return { repo, agent, bench };
}

const PROVIDER = `import { exec } from "node:child_process";
import { promisify } from "node:util";
export default class {
  constructor({ config }) { this.config = config; }
  id() { return "stand-in"; }
  async callApi(prompt, context) {
    const cwd = context.prompt.config.working_dir;
    const agent = promisify(exec)(this.config.agent, { cwd });
    agent.child.stdin.end(prompt);
    const { stdout } = await agent;
    await promisify(exec)(${JSON.stringify(CHECK)}, { cwd });
    return { output: stdout };
  }
}`;

/** promptfoo needs a newer Node.js than the tasks do. */
async function promptfooCommand(): Promise<string[]> {
  const node = await cachedFolder("build/node-24", async (into) => {
    await execute([
      "micromamba",
      "create",
      "-y",
      "-q",
      "-p",
      join(into, "env"),
      "-c",
      "conda-forge",
      "nodejs=24",
    ]);
  });
  const modules = join(await npmTool({ promptfoo: "0.126.0" }), "node_modules");
  return [join(node, "env/bin/node"), join(modules, "promptfoo/dist/src/entrypoint.js")];
}

/**
 * Each side makes a fresh copy of the repo for every run, lets the stand-in edit it, checks it and
 * keeps a record.
 */
export async function manyRuns({ binary, folder }: Context): Promise<Figure[]> {
  const { repo, agent, bench } = await writeStandInBench(folder);
  const [theirs, out] = ["promptfoo", "out"].map((name) => join(folder, name));
  writeText(join(theirs, "provider.mjs"), PROVIDER);
  writeJson(join(theirs, "promptfooconfig.json"), {
    prompts: ["Write the answer."],
    providers: [{
      id: "file://provider.mjs",
      config: { agent, working_dir: repo, copy_working_dir: true },
    }],
    tests: [{ assert: [{ type: "contains", value: "Done." }] }],
  });
  const quiet = ["TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION"].map(
    (what) => [`PROMPTFOO_DISABLE_${what}`, "1"],
  );
  const env = { ...pickVariables(["PATH", "TMPDIR"]), HOME: out, ...Object.fromEntries(quiet) };
  const evaluate = [
    ...await promptfooCommand(),
    "eval",
    "--no-cache",
    "--no-table",
    "--repeat",
    `${RUNS}`,
    "-j",
    `${LANES}`,
  ];
  const fresh = (...command: Parameters<typeof execute>) => (): Promise<number> => {
    remove(out);
    return timed(() => execute(...command));
  };
  const [ours, promptfoo] = await medians(3, [
    fresh([binary, "matrix", "--out", out, "--jobs", `${LANES}`], { cwd: bench }),
    fresh(evaluate, { cwd: theirs, env, clearEnv: true }),
  ]);
  const work = `${RUNS} runs of a stand-in agent`;
  return [
    { work, ours, baseline: "promptfoo 0.126", theirs: promptfoo, goal: 1.5 },
  ];
}
