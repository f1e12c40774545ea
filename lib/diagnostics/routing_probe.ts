import { plainSkill } from "../accounting/attribute.ts";
import type { Config } from "../bench/config.ts";
import type { Campaign } from "../campaign/campaign.ts";
import { planRun, type RunSpec } from "../campaign/plan_run.ts";
import { PROBED } from "../driver/endings.ts";
import { UsageError } from "../system/errors.ts";
import { SkillChoice } from "./skill_choice.ts";
import { trialRun, type Validation, type ValidationCheck } from "./validation.ts";

/** Enough to choose a skill, and too few to pay for the work. */
const PROBE_STEPS = 4;

export interface Probe {
  /** Why it does not count, if it does not. */
  fault: string | null;
  /** The skills that the model loaded first, without a plugin's prefix. */
  skills: string[];
  /** The first skill that it called, which may not exist. */
  first: { skill: string; resolved: boolean } | undefined;
  usd: number | null;
}

export function oneTurnCampaign(campaign: Campaign): Campaign {
  return {
    ...campaign,
    tag: campaign.tag ?? "routing",
    typed: { maxSteps: PROBE_STEPS, ...campaign.typed, maxTurns: 1 },
  };
}

/** One run that is stopped as soon as the model has chosen. */
export async function probeOnce(spec: RunSpec, signal: AbortSignal): Promise<Probe> {
  const choice = new SkillChoice();
  const { run, score } = await trialRun(spec, { signal, probe: (event) => choice.see(event) });
  const { status, end_reason, cause, usd } = score;
  return {
    fault: end_reason === PROBED.end_reason ? null : `${status} (${cause ?? end_reason})`,
    skills: choice.skills.map((skill) => plainSkill(skill, run.meta.stage_rules)),
    first: run.readTurns()[0]?.skills[0],
    usd,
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
  const { campaign, task, signal } = validation;
  const { config } = options;
  if (config.packs.length === 0) {
    throw new UsageError(
      `${config.name} has no pack, so there is nothing to route to. Give another --config.`,
    );
  }
  const oneTurn = oneTurnCampaign(campaign);
  const checks = [];
  // A pack with an installer can only be wired into the project.
  const rewirable = config.packs.filter((pack) => !campaign.bench.pack(pack).install);
  const wirings = rewirable.length > 0 ? ["project", "plugin"] as const : ["project"] as const;
  for (const wiring of wirings) {
    const wired = {
      ...config,
      name: `${config.name}+${wiring}`,
      wiring: Object.fromEntries(rewirable.map((pack) => [pack, wiring])),
    };
    const spec = await planRun(oneTurn, { config: wired, task });
    const chosen = new Map<string, number>();
    let ok = true;
    for (let probe = 0; probe < options.probes; probe++) {
      const result = await probeOnce(spec, signal);
      const outcome = outcomeOf(result);
      chosen.set(outcome, (chosen.get(outcome) ?? 0) + 1);
      ok &&= result.fault === null;
    }
    const counts = [...chosen].map(([outcome, count]) => `${outcome} ${count}/${options.probes}`);
    checks.push({ ok, text: `${config.name}, ${wiring} wiring: ${counts.join(", ")}` });
  }
  return checks;
}
