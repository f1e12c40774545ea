import { basename, dirname, join } from "@std/path";
import { injectedText } from "../agents/framing.ts";
import type { Task } from "../bench/task.ts";
import { readJsonObject } from "../packs/contents.ts";
import type { Exchange } from "../run/rehearsal/model_server.ts";
import { describeChecks, describeScore } from "../store/describe.ts";
import type { Score } from "../store/score.ts";
import { StoredRun } from "../store/stored_run.ts";
import { BlockedError, UsageError } from "../system/errors.ts";
import { writeText } from "../system/files.ts";
import { lastLines } from "../system/shell.ts";
import { extendWorkspace, type Workspace } from "../workspace/workspace.ts";
import { referencePatches } from "../workspace/solutions.ts";
import type { Trials } from "../campaign/trials.ts";
import type { RunOptions } from "../run/take_turns.ts";
import type { Campaign } from "../run/plan/campaign.ts";
import { planRun, type RunSpec } from "../run/plan/plan_run.ts";
import { scoreSolution } from "../finalize/score_solution.ts";

export interface ValidationCheck {
  ok: boolean;
  text: string;
}

export interface Validation {
  campaign: Campaign;
  task: Task;
  signal: AbortSignal;
  /** All steps share the budget of the command. */
  trials: Trials;
}

/** Step 1. */
export async function checkReference(
  { campaign, task, signal }: Validation,
): Promise<ValidationCheck[]> {
  if (task.milestones.some(({ reference }) => !reference)) {
    return [{ ok: false, text: "the task has no reference solution" }];
  }
  const { all } = await scoreSolution(task, {
    patches: referencePatches(task),
    sandbox: campaign.sandbox,
    signal,
  });
  return all.map((scored, index) => {
    const subject = all.length > 1 ? `the reference of milestone ${index + 1}` : "the reference";
    const logs = scored.passed ? [] : Object.values(scored.logs).map((log) => lastLines(log, 12));
    return {
      ok: scored.passed === true,
      text: [`${subject}: ${describeChecks(scored)}`, ...logs].join("\n"),
    };
  });
}

/** Step 2. */
export async function checkBase(
  { campaign, task, signal }: Validation,
): Promise<ValidationCheck[]> {
  const scored = await scoreSolution(task, {
    patches: [[]],
    sandbox: campaign.sandbox,
    signal,
  });
  const { hidden, suite, typecheck } = scored;
  const ok = hidden?.passed === 0 && hidden.broken_guards.length === 0 && suite?.green !== false &&
    typecheck !== false;
  return [{ ok, text: `the untouched repo: ${describeChecks(scored)}` }];
}

/**
 * A run that only tries the set-up. Its tag keeps it out of the analysis, and its spend visible.
 */
async function smokeRun(
  trials: Trials,
  spec: RunSpec,
  options: Partial<RunOptions>,
): Promise<{ run: StoredRun; score: Score }> {
  const { runs: [made], halted } = await trials.make([{ spec, options: () => options }]);
  if (halted) throw halted;
  const { folder, score } = made!;
  if (score!.status === "blocked") throw new BlockedError(`${score!.cause}`);
  return { run: new StoredRun(folder), score: score! };
}

/** Plants readable instructions above the work copy and in the CLI's home. None may be loaded. */
function plantCanaries(
  workspace: Workspace,
  canaries: { parent: string; user: string },
): Workspace {
  const parent = dirname(workspace.work);
  const names = ["CLAUDE.md", "AGENTS.md", ".claude/CLAUDE.md", ".claude/rules/team.md"];
  const files = names.map((name) => join(parent, name));
  for (const file of files) writeText(file, canaries.parent);
  writeText(join(workspace.home, ".claude/CLAUDE.md"), canaries.user);
  writeText(
    join(workspace.home, ".claude/skills/mine/SKILL.md"),
    `---\nname: mine\ndescription: ${canaries.user}\n---\n`,
  );
  return extendWorkspace(workspace, { read: files });
}

interface SmokeRun {
  spec: RunSpec;
  run: StoredRun;
  score: Score;
  /** What the scripted model was asked. A live run has none. */
  exchanges: readonly Exchange[];
}

function reachedModel({ exchanges }: SmokeRun, text: string): boolean {
  const asInJson = JSON.stringify(text).slice(1, -1);
  return exchanges.some(({ request }) => request.body.includes(asInJson));
}

function checkNothingLoaded({ spec, run, score }: SmokeRun): ValidationCheck {
  // With no pack, any hook that is wired is the repo's own or the administrator's.
  const hooks = [readJsonObject(run.paths.settings).hooks, spec.managed?.settings.hooks];
  const hasHooks = hooks.some((byEvent) => Object.keys(byEvent ?? {}).length > 0);
  const noneFired = run.readTurns().every((turn) => turn.hooks.length === 0);
  return {
    ok: score.end_reason !== "setup" && (hasHooks || noneFired),
    text: `${hasHooks ? "" : "no hook fired, and "}no foreign plugin or skill loaded`,
  };
}

function checkStartHook(trial: SmokeRun): ValidationCheck[] {
  const { spec, run } = trial;
  const [firstTurn] = run.readEvidence({ ...spec.worker.agent, whole: true });
  const texts = (firstTurn?.events ?? []).flatMap((event) =>
    event.type === "hook" && event.event === "SessionStart" ? [injectedText(event.output)] : []
  ).filter(Boolean);
  const fired = { ok: texts.length > 0, text: "the SessionStart hook fired and gave its text" };
  if (!spec.campaign.rehearsal) return [fired];
  const arrived = texts.some((text) => reachedModel(trial, text.slice(0, 200)));
  return [fired, { ok: arrived, text: "the hook's text reached the model" }];
}

function checkFirstSkills(run: StoredRun, wanted: readonly string[]): ValidationCheck {
  const skills = run.readTurns()[0]?.skills ?? [];
  const loaded = skills.filter(({ resolved }) => resolved).map(({ skill }) => skill);
  return {
    ok: wanted.every((skill) => loaded.includes(skill)),
    text: `turn 1 loads ${wanted.join(" and ")} (it loaded: ${loaded.join(", ") || "none"})`,
  };
}

function checkCanary(trial: SmokeRun, canary: string, place: string): ValidationCheck {
  return {
    ok: trial.exchanges.length > 0 && !reachedModel(trial, canary),
    text: `a canary in ${place} did not reach the model`,
  };
}

/**
 * Steps 3 to 5: one whole run of a config, and proof that its packs, and only they, were in force.
 */
export async function checkConfig(
  step: string,
  { campaign, task, trials }: Validation,
): Promise<ValidationCheck[]> {
  const wanted = campaign.bench.validate[step];
  if (!wanted) {
    throw new UsageError(
      `this bench has no step ${step}. Name its config under "validate" in bench.jsonc.`,
    );
  }
  const spec = await planRun({ ...campaign, tag: campaign.tag ?? "smoke" }, {
    config: campaign.bench.config(wanted.config),
    task,
  });
  const canaries = { parent: `parent-${crypto.randomUUID()}`, user: `user-${crypto.randomUUID()}` };
  let exchanges: readonly Exchange[] = [];
  const { run, score } = await smokeRun(trials, spec, {
    adjustWorkspace: campaign.rehearsal
      ? (workspace) => plantCanaries(workspace, canaries)
      : undefined,
    onRehearsed: (seen) => {
      exchanges = seen;
    },
  });
  const trial = { spec, run, score, exchanges };

  const checks = [{
    ok: campaign.rehearsal ? score.passed === true : score.status === "scored",
    text: `${basename(run.folder)}: ${describeScore(score)}`,
  }];
  if (spec.packs.length === 0) checks.push(checkNothingLoaded(trial));
  if (spec.packs.some((pack) => pack.hooks.SessionStart)) checks.push(...checkStartHook(trial));
  if (wanted.firstSkills.length > 0) checks.push(checkFirstSkills(run, wanted.firstSkills));
  if (campaign.rehearsal) {
    checks.push(checkCanary(trial, canaries.parent, "a parent folder"));
    checks.push(checkCanary(trial, canaries.user, "the user's config"));
  }
  return checks;
}
