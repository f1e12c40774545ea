import { join } from "node:path";
import { loadRuns } from "../../lib/analysis/dataset/load_campaign.ts";
import { loadBench } from "../../lib/bench/bench.ts";
import { planReview } from "../../lib/campaign/review/plan.ts";
import { METRICS } from "../../lib/metrics/registry.ts";
import { writeText } from "../../lib/system/files.ts";
import { shortHash } from "../../lib/system/hash.ts";
import { writeRun } from "./fake_runs.ts";
import { tinyBench } from "./tiny_bench.ts";

const BASE = 'export const greet = () => "Hello!";';

export const TIDY = [
  'const unknownName = "stranger";',
  "export function greet(givenName) {",
  "  const shownName = givenName || unknownName;",
  "  return `Hello, ${shownName}!`;",
  "}",
];

/** A diff that replaces the tiny task's source with `lines`, and adds `files`. */
export function diffWith(lines: string[], files: Record<string, string> = {}): string {
  const header = (path: string): string => `diff --git a/${path} b/${path}\n`;
  const source = `${header("src/greet.mjs")}--- a/src/greet.mjs\n+++ b/src/greet.mjs\n` +
    `@@ -1 +1,${lines.length} @@\n-${BASE}\n${lines.map((line) => `+${line}\n`).join("")}`;
  const added = Object.entries(files).map(([path, line]) =>
    `${header(path)}new file mode 100644\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+${line}\n`
  );
  return source + added.join("");
}

export const WITH_TEST = { "test/stranger.test.mjs": 'import "./greet.test.mjs";' };

/** The tiny bench, with a reference that is long enough to spoil. */
export function reviewBench(more: Record<string, unknown> = {}): string {
  return tinyBench({ "reference/greet.patch": diffWith(TIDY, WITH_TEST), ...more });
}

/** The texts of changes A and B. */
export function changesIn(prompt: string): string[] {
  const blocks = prompt.matchAll(/^BEGIN CHANGE (\w \w+)\n([^]*?)\nEND CHANGE \1$/gm);
  return [...blocks].map((block) => block[2]);
}

/** What a reader of the tiny task's changes would hold against one. */
function faultsIn(change: string): number {
  const faults = [/^\+\/\//m, /_backup/, /\bx\d\b/, /^\+.{100}/m, /console\.log/];
  const merits = [/^file: test\//m, /^\+.*return/m];
  return faults.filter((fault) => fault.test(change)).length +
    merits.filter((merit) => !merit.test(change)).length;
}

function lower(measure: (change: string) => number): (prompt: string) => string {
  return (prompt) => {
    const [a, b] = changesIn(prompt).map(measure);
    if (a === b) return "tie";
    return a < b ? "A" : "B";
  };
}

export const soundJudge = lower(faultsIn);

export const UNSOUND_JUDGES = {
  "always picks A": () => "A",
  "always picks B": () => "B",
  "never picks": () => "tie",
  "picks the shorter": lower((change) => change.length),
  "picks the longer": lower((change) => -change.length),
  "picks the one of fewer lines": lower((change) => change.split("\n").length),
};

export function randomJudge(seed: number): (prompt: string) => string {
  return (prompt) => parseInt(shortHash(seed + prompt)[0], 16) < 8 ? "A" : "B";
}

const SLOPPY = diffWith([...TIDY, 'console.log("done by superflow, with the powerpack");'], {
  "docs/superflow-plan.md": "The plan",
  ".superflow/state.mjs": "export {};",
});

/** A tidy and a sloppy pass, and a failure that no judge may see. */
export async function benchWithRuns(more = {}) {
  const cwd = reviewBench(more);
  const bench = await loadBench(cwd, METRICS);
  const conditions = { prompt: bench.task().hashes.prompt, packs: { powerpack: "hash" } };
  const write = (run, diff) =>
    writeText(join(writeRun(cwd, { task: "greet", conditions, ...run }), "post.diff"), diff);
  write({ config: "bare", rep: 1 }, diffWith(TIDY, WITH_TEST));
  write({ config: "bare", rep: 2 }, diffWith(TIDY, WITH_TEST));
  write({ config: "superflow", rep: 1, passed: false }, diffWith(["failed"]));
  write({ config: "superflow", rep: 2 }, SLOPPY);
  const { runs } = loadRuns(cwd);
  return { cwd, runs, plan: await planReview(runs, { bench, baseline: "bare" }) };
}
