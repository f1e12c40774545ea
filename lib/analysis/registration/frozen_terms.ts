import { loadPack } from "../../packs/pack.ts";
import { flowHash } from "../../campaign/flow_hash.ts";
import { armOf } from "../../campaign/arm.ts";
import type { Campaign } from "../../campaign/campaign.ts";
import { shellCondition } from "../../campaign/shell_mode.ts";
import type { Conditions } from "../../runs/meta.ts";
import { taskRepo } from "../../workspace/task_repo.ts";
import { distinct } from "../collections.ts";
import { CORRECTED_ORACLES } from "./corrected_oracles.ts";
import type { Entry, Stored } from "../dataset/dataset.ts";
import type { Registration } from "./registration.ts";

/** What a registration holds still, so that the runs are of the experiment that it describes. */
export type FrozenTerms = Pick<Registration, "tasks" | "packs" | "configs">;

function configTerms(
  { agent, model, effort, flow, shell }: Pick<
    Conditions,
    "agent" | "model" | "effort" | "flow" | "shell"
  >,
): Record<string, string> {
  return { agent, model, effort: effort ?? "default", flow, ...shell && { shell } };
}

/** The terms that runs of a matrix will record. Its entries name configs, not arms. */
export async function termsOfMatrix(
  entries: readonly Entry[],
  { bench, typed, shell }: Pick<Campaign, "bench" | "typed" | "shell">,
): Promise<FrozenTerms> {
  const terms: Required<FrozenTerms> = { tasks: {}, packs: {}, configs: {} };
  for (const name of distinct(entries.map(({ task }) => task))) {
    const task = bench.task(name);
    const { prompt, brief, task: setup, oracle } = task.hashes;
    terms.tasks[name] = {
      "repo": (await taskRepo(task)).commit,
      prompt,
      brief,
      "set-up": setup,
      oracle,
    };
  }
  for (
    const config of distinct(entries.map((entry) => entry.config)).map((name) => bench.config(name))
  ) {
    const packs = config.packs.map((name) => bench.pack(name));
    for (const pack of packs) terms.packs[pack.name] ??= pack.hash ?? (await loadPack(pack)).hash;
    const { arm, agent, model, effort } = armOf(config, { bench, typed });
    const flow = flowHash(config, packs);
    terms.configs[arm] = configTerms({
      agent: agent.name,
      model,
      effort,
      flow,
      ...shellCondition(shell),
    });
  }
  return terms;
}

export function termsOfRun({ meta: { task, arm, conditions }, score }: Stored): FrozenTerms {
  const { repo, prompt, brief, task: setup, packs } = conditions;
  return {
    tasks: {
      [task]: {
        repo,
        prompt,
        brief,
        "set-up": setup,
        ...score.oracle_hash && { oracle: score.oracle_hash },
      },
    },
    packs,
    configs: { [arm]: configTerms(conditions) },
  };
}

function byName({ tasks, packs, configs = {} }: FrozenTerms): Map<string, string> {
  const ofPacks = Object.entries(packs).map(([name, pack]) => [name, { pack }] as const);
  return new Map(
    [...Object.entries(tasks), ...ofPacks, ...Object.entries(configs)].flatMap(([owner, terms]) =>
      Object.entries(terms).map(([term, value]) => [`${term} of ${owner}`, value] as const)
    ),
  );
}

function isCorrection(registered: string | undefined, actual: string): boolean {
  return registered !== undefined && CORRECTED_ORACLES[registered] === actual;
}

/** The terms that flowbench itself has corrected since they were registered. */
export function correctedTerms(registered: FrozenTerms, actual: FrozenTerms): string[] {
  const then = byName(registered);
  return [...byName(actual)].filter(([name, value]) => isCorrection(then.get(name), value)).map((
    [name],
  ) => name);
}

/** A clause for each term that is not as it was registered. One that was never registered is free. */
export function changedTerms(registered: FrozenTerms, actual: FrozenTerms): string[] {
  const then = byName(registered);
  return [...byName(actual)].filter(([name, value]) => (then.get(name) ?? value) !== value)
    .filter(([name, value]) => !isCorrection(then.get(name), value))
    .map(([name, value]) => `The ${name} was registered as ${then.get(name)}, but is ${value}`);
}
