import { UsageError } from "../system/errors.ts";
import { planRun, type RunSpec } from "../campaign/plan_run.ts";
import { trialRun, type Validation, type ValidationCheck } from "./validation.ts";

/** Enough to choose a skill, and too few to pay for the work. */
const PROBE_STEPS = 4;

/** One probe: the skill that the model chose first, or why the run does not count. */
async function probeOnce(
  spec: RunSpec,
  signal: AbortSignal,
): Promise<{ ok: boolean; outcome: string }> {
  const { run, score } = await trialRun(spec, { signal });
  if (score.status !== "scored") return { ok: false, outcome: `${score.status} (${score.cause})` };
  const first = run.readTurns()[0]?.skills[0];
  if (!first) return { ok: true, outcome: "no skill" };
  return { ok: true, outcome: first.resolved ? first.skill : `${first.skill} (did not resolve)` };
}

/** Counts which skill the model chooses first under each wiring, over repeated one-turn runs. */
export async function probeRouting(
  validation: Validation,
  options: { config?: string; probes: number },
): Promise<ValidationCheck[]> {
  const { campaign, task, signal } = validation;
  const name = options.config ?? campaign.bench.validate["4"]?.config;
  if (name === undefined) throw new UsageError("name the config to probe with --config.");
  const config = campaign.bench.config(name);
  if (config.packs.length === 0) {
    throw new UsageError(
      `${config.name} has no pack, so there is nothing to route to. Give another --config.`,
    );
  }
  const oneTurn = {
    ...campaign,
    tag: campaign.tag ?? "routing",
    typed: { maxSteps: PROBE_STEPS, ...campaign.typed, maxTurns: 1 },
  };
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
      chosen.set(result.outcome, (chosen.get(result.outcome) ?? 0) + 1);
      ok &&= result.ok;
    }
    const counts = [...chosen].map(([outcome, count]) => `${outcome} ${count}/${options.probes}`);
    checks.push({ ok, text: `${config.name}, ${wiring} wiring: ${counts.join(", ")}` });
  }
  return checks;
}
