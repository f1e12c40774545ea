import assert from "node:assert/strict";
import { join } from "node:path";
import { walk } from "../../lib/system/files.ts";
import { git } from "../../lib/system/git/git.ts";
import { expectExit, scratch } from "./flowbench.ts";
import { repoWith } from "./repos.ts";
import { writeFiles } from "./tiny_bench.ts";

/** Adds the second commit as a task. */
export async function taskFrom(start, change, message = "Double it") {
  const { path } = await repoWith({ "Start": start, [message]: change });
  const cwd = writeFiles(scratch("bench"), { "bench.jsonc": "{}" });
  const added = await expectExit(0, [
    "task",
    "add",
    "t",
    "--repo",
    path,
    "--commit",
    "HEAD",
    "--json",
  ], { cwd });
  const { requirements, guards, left_out: leftOut } = added.json();
  const nameOf = (id) => id.split("::").at(-1);
  return {
    cwd,
    start,
    stderr: added.stderr,
    required: requirements.flatMap(({ tests }) => tests).map(nameOf).sort(),
    guards: guards.map(nameOf).sort(),
    leftOut: Object.fromEntries(leftOut.map(({ test, reason }) => [nameOf(test), reason])),
    hidden: walk(join(cwd, "hidden/t/files")).sort(),
  };
}

/**
 * Runs `task check` with more solutions: the files that each writes, and the requirements that it
 * must fail.
 */
export async function checkWith({ cwd, start }, solutions) {
  const listed = [];
  for (const [index, { files, fails }] of solutions.entries()) {
    const { path } = await repoWith({ "Start": start, "Solve": files });
    const patch = `reference/t/${index}.patch`;
    writeFiles(cwd, { [patch]: `${await git(path, ["diff", "HEAD^", "HEAD"])}\n` });
    listed.push({ patch, fails });
  }
  const file = join(cwd, "tasks/t.jsonc");
  const text = Deno.readTextFileSync(file).replace(
    '"solutions": []',
    `"solutions": ${JSON.stringify(listed)}`,
  );
  Deno.writeTextFileSync(file, text);
  const { findings } = (await expectExit(0, ["task", "check", "--json"], { cwd })).json();
  assert.equal(findings.filter(({ result }) => result === "ok").length, 2 + solutions.length);
}

export const emptyBench = (): string =>
  writeFiles(scratch("my bench"), { "bench.jsonc": "// Ours.\n{}" });

export const add = (
  name: string,
  repo: string,
  ...more: string[]
): string[] => ["task", "add", name, "--repo", repo, ...more];
