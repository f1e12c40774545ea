import { readTurns } from "../runs/run_folder.ts";
import { UsageError } from "../system/errors.ts";
import { planRun } from "../campaign/plan_run.ts";
import { type Finding, trialRun, type Validation } from "./validation.ts";

/** Enough to choose a skill, and too few to pay for the work. */
const PROBE_STEPS = 4;

/** Counts which skill the model chooses first under each wiring, over repeated one-turn runs. */
export async function probeRouting(
  validation: Validation,
  options: { config?: string; probes: number },
): Promise<Finding[]> {
  const { campaign, task, signal } = validation;
  const name = options.config ?? campaign.bench.validate["4"]?.config;
  if (name === undefined) throw new UsageError("name the config to probe with --config.");
  const config = campaign.bench.config(name);
  if (config.packs.length === 0) {
    throw new UsageError(
      `${config.name} has no pack, so there is nothing to route to. Give another --config.`,
    );
  }
  const brief = {
    ...campaign,
    tag: campaign.tag ?? "routing",
    typed: { maxSteps: PROBE_STEPS, ...campaign.typed, maxTurns: 1 },
  };
  const findings = [];
  // A pack with an installer has the one wiring.
  const rewirable = config.packs.filter((pack) => !campaign.bench.pack(pack).install);
  for (
    const wiring of rewirable.length > 0 ? ["project", "plugin"] as const : ["project"] as const
  ) {
    const wired = {
      ...config,
      name: `${config.name}+${wiring}`,
      wiring: Object.fromEntries(rewirable.map((pack) => [pack, wiring])),
    };
    const spec = await planRun(brief, { config: wired, task });
    const chosen = new Map<string, number>();
    let ok = true;
    for (let probe = 0; probe < options.probes; probe++) {
      const { folder, score } = await trialRun(spec, { signal });
      const first = readTurns(folder)[0]?.skills[0];
      const skill = first
        ? `${first.skill}${first.resolved ? "" : " (did not resolve)"}`
        : "no skill";
      const outcome = score.status === "scored" ? skill : `${score.status} (${score.cause})`;
      chosen.set(outcome, (chosen.get(outcome) ?? 0) + 1);
      ok &&= score.status === "scored";
    }
    const counts = [...chosen].map(([outcome, count]) => `${outcome} ${count}/${options.probes}`);
    findings.push({ ok, text: `${config.name}, ${wiring} wiring: ${counts.join(", ")}` });
  }
  return findings;
}
