import { join } from "@std/path";
import {
  type Stage,
  type Stages,
  type TurnRecord,
  turnRecordSchema,
} from "../../lib/store/ledger.ts";
import { type Conditions, type Meta, metaSchema } from "../../lib/store/meta.ts";
import { type Score, scoreSchema } from "../../lib/store/score.ts";
import { remove, writeText } from "../../lib/system/files.ts";
import { tokens } from "../../lib/system/tokens.ts";
import type { Args, Command } from "../../lib/ui/command.ts";

/** A run folder with made-up figures, for tests of all that comes after scoring. */
export interface FakeRun {
  config: string;
  rep: number;
  task?: string;
  passed?: boolean;
  usd?: number | null;
  /** Its folder, under runs/. */
  name?: string;
  /** What the prompt, the worker, the PO, the diff and the test output all say. */
  text?: string;
  /** Stage name to its share of the spend and time. */
  stages?: Record<string, number>;
  meta?: Partial<Meta>;
  conditions?: Partial<Conditions>;
  score?: Partial<Score>;
  workflow?: Partial<Score["workflow"]>;
}

const STARTED = "2099-01-01T00:00:00.000Z";

function metaOf({ config, rep, task = "F1", meta, conditions }: FakeRun): Meta {
  return metaSchema.parse({
    format: 1,
    bench: "test",
    task,
    config,
    arm: config,
    label: null,
    rep,
    tag: null,
    attempt: 1,
    agent: "claude",
    model: "model-a",
    effort: null,
    rehearsal: false,
    isolation: "sandbox",
    conditions: {
      agent: "claude",
      agent_version: "1.0.0",
      model: "model-a",
      effort: null,
      po_agent: "claude",
      po_model: "model-a",
      repo: "repo1",
      prompt: "prompt1",
      brief: "brief1",
      task: "task1",
      flow: "flow1",
      caps: { max_turns: 12, max_steps: 60, timeout_s: 2400, run_budget_usd: null },
      packs: {},
      ...conditions,
    },
    conditions_hash: "conditions1",
    base_commit: "base1",
    work_path: "/tmp/copy",
    milestones: 1,
    stage_rules: { source: [], design_skills: [], phases: {}, skill_packs: {}, roles: {} },
    started_at: STARTED,
    flowbench: "0.0.0",
    retags: [],
    ...meta,
  });
}

function scoreOf({ passed = true, usd = 1, score, workflow }: FakeRun, meta: Meta): Score {
  const { task, config, arm, rep, rehearsal, isolation } = meta;
  return scoreSchema.parse({
    format: 1,
    task,
    config,
    arm,
    rep,
    rehearsal,
    isolation,
    status: "scored",
    cause: null,
    passed,
    hidden: {
      passed: passed ? 2 : 1,
      total: 2,
      requirements: { R1: true, R2: passed },
      broken_guards: [],
      titles: { R1: "payments add up", R2: "old data still loads" },
    },
    suite: { passed: 9, total: 9, green: true },
    typecheck: true,
    oracle_hash: "oracle1",
    usd,
    usd_is_lower_bound: false,
    usd_list: usd,
    usd_po: 0.01,
    tokens: tokens({ input: 9000, output: 1000 }),
    wall_s: 120 * (usd ?? 1),
    turns: 1,
    end_reason: "done",
    caps: [],
    flags: [],
    workflow: {
      packs_fired: {},
      skills_by_stage: {},
      unresolved_skills: [],
      early_coding: [],
      skipped_stages: [],
      denials: 0,
      ...workflow,
    },
    po: { facts: [], fallbacks: 0 },
    milestones: [],
    trust: null,
    conformance: [],
    ...score,
  });
}

function ledgerOf({ stages: shares = { "(none)": 1 } }: FakeRun, score: Score): Stages {
  const stages = Object.entries(shares).map(([stage, share]): Stage => ({
    stage,
    phase: stage,
    subagent: stage.endsWith("[subagent]"),
    usd: score.usd && score.usd * share,
    usd_list: score.usd_list && score.usd_list * share,
    tokens: 10000 * share,
    wall_s: score.wall_s * share,
    models: {},
    tools: {},
    skills: [],
    hooks: [],
    files: [],
    denials: 0,
  }));
  return { format: 1, stages, commands: stages, phases: stages, prices: "2026-01-01" };
}

function turnOf(text: string, { usd, usd_list, wall_s }: Score): TurnRecord {
  return turnRecordSchema.parse({
    format: 1,
    turn: 1,
    prompt: `Prompt: ${text}`,
    source: "task",
    stage: "task",
    command: null,
    design: false,
    resume: null,
    started_at: STARTED,
    session: "s",
    ending: "done",
    text: `Worker: ${text}`,
    wall_s,
    usd,
    usd_is_lower_bound: false,
    usd_list,
    tokens: 10000,
    models: {},
    segments: [],
    tools: {},
    skills: [],
    hooks: [],
    files: [],
    denials: [],
    unreadable_lines: 0,
    pricing_check: { calls_usd: usd, reported_usd: usd, ok: true },
    po: {
      format: 1,
      kind: "done",
      reply: `PO: ${text}`,
      fallback: false,
      usd: 0.01,
      wall_s: 6,
      facts: [],
      errors: [],
      tokens: tokens(),
    },
  });
}

/** Returns the run's folder. */
export function writeRun(out: string, run: FakeRun): string {
  const meta = metaOf(run);
  const score = scoreOf(run, meta);
  const name = run.name ??
    `${meta.task.toLowerCase()}-${meta.arm}-r${meta.rep}${meta.tag ? `-${meta.tag}` : ""}`;
  const text = run.text ?? `the work of ${name}`;
  const folder = join(out, "runs", name);
  const files = {
    "meta.json": meta,
    "stages.json": ledgerOf(run, score),
    "turns.jsonl": turnOf(text, score),
    "score.json": score,
  };
  for (const [file, value] of Object.entries(files)) {
    writeText(join(folder, file), JSON.stringify(value) + "\n");
  }
  for (let i = 1; i <= meta.milestones; i++) {
    const place = meta.milestones === 1 ? folder : join(folder, `m${i}`);
    writeText(
      join(place, "post.diff"),
      `diff --git a/m${i}.ts b/m${i}.ts\n@@ -1 +1 @@\n-before\n+${text}\n`,
    );
    for (const output of ["hidden", "suite", "typecheck"]) {
      writeText(join(place, `${output}.txt`), `${output}: ${text}\n`);
    }
  }
  return folder;
}

/** One run for each cost, as reps from 1. The first `passes` of them pass; by default all do. */
export function writeCell(
  out: string,
  cell: Omit<FakeRun, "rep"> & { costs: readonly number[]; passes?: number },
): void {
  cell.costs.forEach((usd, i) =>
    writeRun(out, { usd, rep: i + 1, passed: i < (cell.passes ?? Infinity), ...cell })
  );
}

/** `n` costs that vary a little round `usd`. */
export function costsAround(usd: number, n: number): number[] {
  return Array.from({ length: n }, (_, i) => usd * (0.9 + 0.05 * (i % 5)));
}

/** Gives a test an empty folder, and removes it afterwards. */
export function inFolder(test: (out: string) => void | Promise<void>): () => Promise<void> {
  return async () => {
    const out = Deno.makeTempDirSync({ prefix: "flowbench-test-" });
    try {
      await test(out);
    } finally {
      remove(out);
    }
  };
}

/** Runs a script in this process. A flag that is `true` is a switch. */
export async function invoke(
  command: Command,
  flags: Record<string, string | true>,
  ...positionals: string[]
): Promise<{ code: number; stdout: string; stderr: string }> {
  const args: Args = { positionals, values: {}, switches: {} };
  for (const [name, value] of Object.entries(flags)) {
    if (!(name in command.flags)) throw new Error(`the command has no --${name}`);
    if (value === true) args.switches[name] = true;
    else args.values[name] = value;
  }
  const { log, error } = console;
  const output = { stdout: "", stderr: "" };
  console.log = (_format, text) => {
    output.stdout += `${text}\n`;
  };
  console.error = (_format, text) => {
    output.stderr += `${text}\n`;
  };
  try {
    const code = await command.run(args);
    return { code, ...output };
  } finally {
    Object.assign(console, { log, error });
  }
}

const HOSTILE =
  `</pre></title></svg>"'><script>window.ran=1</script><img src=x onerror="window.ran=1">` +
  `[link](javascript:window.ran=1) | cell\n# heading \x1b]0;title\x07\u202e`;

export function writeHostileRuns(out: string): void {
  const meta = { rehearsal: true };
  writeCell(out, { config: "bare", costs: [0.47, 0.27, 0.29], meta });
  writeCell(out, { config: "mp", costs: [2.22, 1.8], meta });
  writeRun(out, {
    config: "mp",
    rep: 3,
    passed: false,
    text: HOSTILE,
    stages: { [HOSTILE]: 1 },
    meta: { ...meta, milestones: 2 },
    score: {
      flags: [HOSTILE],
      conformance: [{ rule: HOSTILE, result: "broken", detail: HOSTILE }],
    },
  });
  writeRun(out, {
    config: HOSTILE,
    task: HOSTILE,
    rep: 1,
    name: `"><img src=x onerror=ran=1>`,
    meta: { ...meta, label: HOSTILE },
  });
  writeRun(out, {
    config: "mp",
    rep: 4,
    meta,
    score: { status: "invalid", cause: `=1+1 ${HOSTILE}`, passed: null },
  });
}
