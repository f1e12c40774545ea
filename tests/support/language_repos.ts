import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { homeFolder } from "../../lib/system/places.ts";
import { expectExit, scratch } from "./flowbench.ts";
import { shellWorkers } from "./shell_workers.ts";
import { writeFiles } from "./tiny_bench.ts";

/** The tests' home is fresh, so a version manager must be told where the real one is. */
export const MANAGERS = {
  RUSTUP_HOME: Deno.env.get("RUSTUP_HOME") ?? join(homeFolder(), ".rustup"),
};

/** Makes a bench with the repo's last commit as its task. */
export async function benchFrom(repo: string, env = {}, ...flags: string[]) {
  const cwd = writeFiles(scratch("bench"), { "bench.jsonc": "{}" });
  const args = ["task", "add", "t", "--repo", repo, "--commit", "HEAD", "--json", ...flags];
  const { requirements, guards, warnings } = (await expectExit(0, args, { cwd, env })).json();
  const required = requirements.map(({ tests }) => tests.join(" and ")).sort();
  return { cwd, env, required, guards: guards.sort(), warnings };
}

/** Runs a worker that writes `files` and then runs `line`, and gives its score and its diff. */
export async function workOn({ cwd, env }, files: Record<string, string>, line = "true") {
  const name = `w${crypto.randomUUID().slice(0, 6)}`;
  const writes = Object.entries(files).map(([path, text]) =>
    `mkdir -p ${dirname(path)}; cat > ${path} <<'END'\n${text}\nEND`
  );
  const worker = [...writes, `(${line}) >&2 || echo failed > worker-failed`].join("\n");
  writeFiles(cwd, shellWorkers({ [name]: worker }));
  await expectExit(0, ["run", name], { cwd, env });
  const read = (file: string): string => Deno.readTextFileSync(join(cwd, `runs/${name}-r1`, file));
  const changed = [...read("post.diff").matchAll(/^diff --git a\/(\S+)/gm)].map(([, it]) => it);
  assert.ok(!changed.includes("worker-failed"), `the worker could not run \`${line}\``);
  return { ...JSON.parse(read("score.json")), changed };
}
