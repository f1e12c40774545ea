import { basename, dirname, join } from "@std/path";
import type { Task } from "../bench/task.ts";
import { readJsonObject } from "../packs/contents.ts";
import type { Exchange } from "../rehearsal/model_server.ts";
import { describeChecks, describeScore } from "../runs/describe.ts";
import { readEvidence } from "../runs/evidence.ts";
import { readMeta, readTurns } from "../runs/run_folder.ts";
import type { Score } from "../runs/score.ts";
import { BlockedError, UsageError } from "../system/errors.ts";
import { writeText } from "../system/files.ts";
import { parseLine } from "../system/lines.ts";
import { lastLines } from "../system/shell.ts";
import { extendWorkspace, type Workspace } from "../workspace/workspace.ts";
import { referencePatches } from "../workspace/solutions.ts";
import { claimRep } from "../pipeline/claim.ts";
import { performRun, type RunOptions } from "../pipeline/perform_run.ts";
import type { Campaign } from "../campaign/campaign.ts";
import { planRun, type RunSpec } from "../campaign/plan_run.ts";
import { scoreSolution } from "../finalize/score_solution.ts";

export interface Finding {
  ok: boolean;
  text: string;
}

export interface Validation {
  campaign: Campaign;
  task: Task;
  signal: AbortSignal;
}

export async function checkReference({ campaign, task, signal }: Validation): Promise<Finding[]> {
  if (task.milestones.some(({ reference }) => !reference)) {
    return [{ ok: false, text: "the task has no reference solution" }];
  }
  const { all } = await scoreSolution(task, {
    patches: referencePatches(task),
    sandbox: campaign.sandbox,
    signal,
  });
  return all.map((scored, index) => ({
    ok: scored.passed === true,
    text:
      `the reference${all.length > 1 ? ` of milestone ${index + 1}` : ""}: ${
        describeChecks(scored)
      }` +
      (scored.passed
        ? ""
        : Object.values(scored.logs).map((log) => `\n${lastLines(log, 12)}`).join("")),
  }));
}

export async function checkBase({ campaign, task, signal }: Validation): Promise<Finding[]> {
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

/** A run that only tries the set-up. It is tagged, so it stays out of the analysis while its spend stays visible. */
export async function trialRun(
  spec: RunSpec,
  options: RunOptions,
): Promise<{ folder: string; score: Score }> {
  using claim = await claimRep(spec);
  const score = await performRun(spec, claim, options);
  options.signal.throwIfAborted();
  if (score.status === "blocked") throw new BlockedError(`${score.cause}`);
  return { folder: claim.folder, score };
}

/** Plants instructions above the work copy and in the config that the CLI takes for the user's, both in plain view. */
function plantCanaries(
  workspace: Workspace,
  canaries: { parent: string; user: string },
): Workspace {
  const parent = dirname(workspace.work);
  const files = ["CLAUDE.md", "AGENTS.md", ".claude/CLAUDE.md", ".claude/rules/team.md"].map((
    file,
  ) => join(parent, file));
  for (const file of files) writeText(file, canaries.parent);
  writeText(join(workspace.home, ".claude/CLAUDE.md"), canaries.user);
  writeText(
    join(workspace.home, ".claude/skills/mine/SKILL.md"),
    `---\nname: mine\ndescription: ${canaries.user}\n---\n`,
  );
  return extendWorkspace(workspace, { read: files });
}

/** The part of a hook's output that is meant for the model. */
function injectedText(output: string): string {
  const parsed = parseLine(output);
  return String(parsed === undefined ? output : parsed?.hookSpecificOutput?.additionalContext ?? "")
    .trim();
}

/** Steps 3 to 5: one whole run of a config, and proof that its packs, and only they, were in force. */
export async function checkConfig(
  step: string,
  { campaign, task, signal }: Validation,
): Promise<Finding[]> {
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
  const { folder, score } = await trialRun(spec, {
    signal,
    adjustWorkspace: campaign.rehearsal
      ? (workspace) => plantCanaries(workspace, canaries)
      : undefined,
    onRehearsed: (seen) => exchanges = seen,
  });
  const turns = readTurns(folder);
  const fired = turns[0]?.skills.filter(({ resolved }) => resolved).map(({ skill }) => skill) ?? [];
  const [first] = readEvidence(folder, readMeta(folder), { ...spec.worker.agent, whole: true });
  const hooks = (first?.events ?? []).flatMap((event) =>
    event.type === "hook" && event.event === "SessionStart" ? [injectedText(event.output)] : []
  );
  const arrived = (text: string): boolean =>
    exchanges.some(({ request }) => request.body.includes(JSON.stringify(text).slice(1, -1)));

  const findings = [{
    ok: campaign.rehearsal ? score.passed === true : score.status === "scored",
    text: `${basename(folder)}: ${describeScore(score)}`,
  }];
  if (spec.packs.length === 0) {
    // With no pack, the hooks that are wired are the repo's own.
    const wired = readJsonObject(join(folder, "settings.json")).hooks ?? {};
    const hasHooks = Object.keys({ ...wired, ...spec.managed?.settings.hooks ?? {} }).length > 0;
    findings.push({
      ok: score.end_reason !== "setup" &&
        (hasHooks || turns.every((turn) => turn.hooks.length === 0)),
      text: `${hasHooks ? "" : "no hook fired, and "}no foreign plugin or skill loaded`,
    });
  }
  if (spec.packs.some((pack) => pack.hooks.SessionStart)) {
    findings.push({
      ok: hooks.some(Boolean),
      text: "the SessionStart hook fired and gave its text",
    });
    if (campaign.rehearsal) {
      findings.push({
        ok: hooks.some((text) => text && arrived(text.slice(0, 200))),
        text: "the hook's text reached the model",
      });
    }
  }
  if (wanted.firstSkills.length > 0) {
    const text = `turn 1 loads ${wanted.firstSkills.join(" and ")} (it loaded: ${
      fired.join(", ") || "none"
    })`;
    findings.push({ ok: wanted.firstSkills.every((skill) => fired.includes(skill)), text });
  }
  if (campaign.rehearsal) {
    findings.push({
      ok: exchanges.length > 0 && !arrived(canaries.parent),
      text: "a canary in a parent folder did not reach the model",
    });
    findings.push({
      ok: exchanges.length > 0 && !arrived(canaries.user),
      text: "a canary in the user's config did not reach the model",
    });
  }
  return findings;
}
