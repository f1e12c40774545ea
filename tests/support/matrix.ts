import assert from "node:assert/strict";
import { basename, join } from "node:path";
import type { ModelReply } from "../../lib/agents/dialect.ts";
import { listAttempts, listRuns } from "../../lib/store/out_folder.ts";
import { namesIn, readTextIfAny } from "../../lib/system/files.ts";
import { expectExit, type Options, readJson } from "./flowbench.ts";
import { po, say } from "./scripted_model.ts";
import { SOLVE, tinyBench } from "./tiny_bench.ts";

/** The tiny bench with a second config, `plain`. */
export function matrixBench(matrix: string, more: Record<string, unknown> = {}): string {
  return tinyBench({
    "matrix.txt": matrix,
    "packs/configs.jsonc": { configs: { bare: {}, plain: {} } },
    ...more,
  });
}

/** The reply, with tokens that cost `usd` on the default model. */
export function costing(usd: number, reply: ModelReply): ModelReply {
  return { ...reply, tokens: { input: 5, output: Math.round(usd * 1e5) - 1 } };
}

export const STEADY_RUN_USD = 0.16;

/** Every run passes in one turn, for $0.15 and $0.01 for the PO. */
export const STEADY = {
  worker: [costing(0.1, SOLVE), costing(0.05, say("Done."))],
  po: Array.from({ length: 200 }, () => costing(0.01, po("done"))),
};

/** The CLI gives up at the first error, and the matrix tries again at once. */
export const IMPATIENT = { CLAUDE_CODE_MAX_RETRIES: "0", FLOWBENCH_BACKOFF_SECONDS: "0.05" };

// deno-lint-ignore no-explicit-any
type Scores = Record<string, any>;

function scoresOf(folders: string[]): Scores {
  return Object.fromEntries(
    folders.map((folder) => [basename(folder), readJson(folder, "score.json")]),
  );
}

export function scoresIn(out: string): Scores {
  return scoresOf(listRuns(out));
}

export function attemptsIn(out: string): Scores {
  return scoresOf(listAttempts(out));
}

export function assertAllPassed(out: string, names: string[]): void {
  assert.deepEqual(
    Object.entries(scoresIn(out)).map(([name, { status, passed }]) => [name, status, passed]),
    names.map((name) => [name, "scored", true]),
  );
}

export function logOf(out: string): string[] {
  return (readTextIfAny(join(out, "matrix.log")) ?? "").split("\n").filter(Boolean);
}

// deno-lint-ignore no-explicit-any
export async function statusIn(cwd: string, ...flags: string[]): Promise<any> {
  return (await expectExit(0, ["status", "--json", ...flags], { cwd })).json();
}

/** What the runs at work have reported. Far cheaper to poll than `status`. */
export function leasesIn(out: string): { name: string; usd: number; stage: string }[] {
  const live = join(out, "runs/.live");
  return namesIn(live).filter((name) => name.startsWith("run-")).flatMap((name) => {
    try {
      return [readJson(live, name)];
    } catch {
      return [];
    }
  });
}

/** Linux only: the processes that were started with a TMPDIR in `tmp`. */
export function processesUsing(tmp: string): string[] {
  return namesIn("/proc").filter((pid) => {
    try {
      return Deno.readTextFileSync(`/proc/${pid}/environ`).includes(`TMPDIR=${tmp}`);
    } catch {
      return false;
    }
  });
}

/** Temp folders and drafts, at any depth, that a finished matrix should not have left. */
export function litterIn(out: string, { env }: Pick<Options, "env">): string[] {
  const below = (folder: string): string[] =>
    namesIn(folder).flatMap((name) => [join(folder, name), ...below(join(folder, name))]);
  return [
    ...below(out).filter((path) => /\.draft(\.lock)?$|\.live\/(run|pause)-/.test(path)),
    ...namesIn(env!.TMPDIR).filter((name) => name.startsWith("ws-")),
  ];
}
