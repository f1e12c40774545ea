import { plainSkill } from "../accounting/attribute.ts";
import { agentNamed } from "../agents/registry.ts";
import type { Config } from "../bench/config.ts";
import { throwUnlessBudget, type Trials } from "../campaign/trials.ts";
import { PROBED } from "../run/driver/endings.ts";
import type { Campaign } from "../run/plan/campaign.ts";
import { planRun, type RunSpec } from "../run/plan/plan_run.ts";
import type { RunOptions } from "../run/take_turns.ts";
import type { AgentEvent, ToolEvent } from "../store/agent_event.ts";
import type { IndexedRun } from "../store/run_index.ts";
import { StoredRun } from "../store/stored_run.ts";
import { UsageError } from "../system/errors.ts";
import { groupBy } from "../system/collections.ts";
import type { Validation, ValidationCheck } from "./validation.ts";

/** Follows a turn until the model has chosen: it loads a skill, or starts to edit without one. */
export class SkillChoice {
  #asked: ToolEvent[] = [];
  #failed = new Set<string>();
  /** The model call that chose; null if it chose no skill. */
  #call: string | null | undefined;

  /** True once the choice is seen. */
  see(event: AgentEvent): boolean {
    if (event.type === "tool" && event.kind === "skill") this.#asked.push(event);
    if (this.#call !== undefined) return true;
    if (event.type === "tool_result") {
      if (event.ok) this.#call = this.#asked.find(({ id }) => id === event.id)?.call;
      else this.#failed.add(event.id);
    }
    if (event.type === "tool" && event.kind === "edit") {
      // An edit may come in the same call as a skill whose result is still due.
      this.#call = this.#asked.find(({ id }) => !this.#failed.has(id))?.call ?? null;
    }
    return this.#call !== undefined;
  }

  /** The skills that the choosing call loaded, as the model named them. */
  get skills(): string[] {
    const loaded = this.#asked.filter(({ id, call }) =>
      call === this.#call && !this.#failed.has(id)
    );
    return loaded.map(({ target }) => target);
  }
}

/** Enough to choose a skill, and too few to pay for the work. */
const PROBE_STEPS = 4;

export interface Probe {
  /** Why it does not count, if it does not. */
  fault: string | null;
  /** The skills that the model loaded first, without a plugin's prefix. */
  skills: string[];
  /** The first skill that it called, which may not exist. */
  first: { skill: string; resolved: boolean } | undefined;
}

export function oneTurnCampaign(campaign: Campaign): Campaign {
  return {
    ...campaign,
    tag: campaign.tag ?? "routing",
    typed: { maxSteps: PROBE_STEPS, ...campaign.typed, maxTurns: 1 },
  };
}

function stopAtChoice(): Partial<RunOptions> {
  const choice = new SkillChoice();
  return { probe: (event) => choice.see(event) };
}

function readProbe({ folder, meta, score }: IndexedRun): Probe {
  const run = new StoredRun(folder, meta);
  const choice = new SkillChoice();
  const [turn] = run.readEvidence(agentNamed(meta.agent));
  for (const event of turn?.events ?? []) choice.see(event);
  const { status, end_reason, cause } = score!;
  return {
    fault: end_reason === PROBED.end_reason ? null : `${status} (${cause ?? end_reason})`,
    skills: choice.skills.map((skill) => plainSkill(skill, meta.stage_rules)),
    first: run.readTurns()[0]?.skills[0],
  };
}

/**
 * Runs that are each stopped as soon as the model has chosen. A probe that was not made is
 * undefined, and `checks` says so if the budget was the cause.
 */
export async function makeProbes(
  specs: readonly RunSpec[],
  trials: Trials,
  options: { sameSetup?: boolean } = {},
): Promise<{ probes: (Probe | undefined)[]; checks: ValidationCheck[] }> {
  const wanted = specs.map((spec) => ({ spec, options: stopAtChoice }));
  const { runs, halted } = await trials.make(wanted, options);
  throwUnlessBudget(halted);
  const made = runs.filter(Boolean).length;
  const text = `the budget ran out after ${made} of ${specs.length} probes`;
  return {
    probes: runs.map((run) => run && readProbe(run)),
    checks: halted ? [{ ok: false, text }] : [],
  };
}

function outcomeOf({ fault, first }: Probe): string {
  if (fault) return fault;
  if (!first) return "no skill";
  return first.resolved ? first.skill : `${first.skill} (did not resolve)`;
}

export function configToProbe({ campaign }: Validation, typed: string | undefined): Config {
  const name = typed ?? campaign.bench.validate["4"]?.config;
  if (name === undefined) throw new UsageError("name the config to probe with --config.");
  return campaign.bench.config(name);
}

/** Counts which skill the model chooses first under each wiring, over repeated one-turn runs. */
export async function probeRouting(
  validation: Validation,
  options: { config: Config; probes: number },
): Promise<ValidationCheck[]> {
  const { campaign, task, trials } = validation;
  const { config } = options;
  if (config.packs.length === 0) {
    throw new UsageError(
      `${config.name} has no pack, so there is nothing to route to. Give another --config.`,
    );
  }
  const oneTurn = oneTurnCampaign(campaign);
  // A pack with an installer can only be wired into the project.
  const rewirable = config.packs.filter((pack) => !campaign.bench.pack(pack).install);
  const wirings = rewirable.length > 0 ? ["project", "plugin"] as const : ["project"] as const;
  const specs: RunSpec[] = [];
  for (const wiring of wirings) {
    const wired = {
      ...config,
      name: `${config.name}+${wiring}`,
      wiring: Object.fromEntries(rewirable.map((pack) => [pack, wiring])),
    };
    specs.push(await planRun(oneTurn, { config: wired, task }));
  }
  // Round by round, so that a budget cuts repeats before it cuts a wiring.
  const queue = Array.from({ length: options.probes }, () => specs).flat();
  const { probes, checks } = await makeProbes(queue, trials);
  const byWiring = wirings.map((wiring, index) => {
    const own = probes.flatMap((probe, at) => probe && queue[at] === specs[index] ? [probe] : []);
    const counts = [...groupBy(own, outcomeOf)]
      .map(([outcome, alike]) => `${outcome} ${alike.length}/${own.length}`);
    return {
      ok: own.length > 0 && own.every(({ fault }) => fault === null),
      text: `${config.name}, ${wiring} wiring: ${counts.join(", ") || "no probe was made"}`,
    };
  });
  return [...checks, ...byWiring];
}
