import { verifiedPack } from "../packs/store.ts";
import { armOf } from "../run/plan/arm.ts";
import type { Campaign } from "../run/plan/campaign.ts";
import { flowHash } from "../run/plan/flow_hash.ts";
import { describeNetwork, type Network } from "../run/plan/network_mode.ts";
import type { Conditions } from "../store/meta.ts";
import { CORRECTED_ORACLES } from "../store/migrate.ts";
import type { Registration } from "../store/registration.ts";
import { distinct } from "../system/collections.ts";
import { taskImage } from "../workspace/image/task_image.ts";
import { taskRepo } from "../workspace/task_repo.ts";
import type { Stored } from "./dataset/dataset.ts";

/** What a registration holds still, so that the runs are of the experiment that it describes. */
export type FrozenInputs = Pick<Registration, "tasks" | "packs" | "configs">;

function armInputs(
  conditions: Pick<Conditions, "agent" | "model" | "effort" | "flow" | "shell">,
  network: Network | undefined,
): Record<string, string> {
  const { agent, model, effort, flow, shell } = conditions;
  const inputs: Record<string, string> = { agent, model, effort: effort ?? "default", flow };
  if (shell) inputs.shell = shell;
  if (network) inputs.network = describeNetwork(network);
  return inputs;
}

/** The inputs that the runs of a matrix file will record. */
export async function inputsOfMatrix(
  lines: readonly { config: string; task: string }[],
  campaign: Pick<Campaign, "bench" | "typed" | "shell"> & { network?: Network },
): Promise<FrozenInputs> {
  const { bench, typed, shell, network } = campaign;
  const inputs: Required<FrozenInputs> = { tasks: {}, packs: {}, configs: {} };
  for (const name of distinct(lines.map((line) => line.task))) {
    const task = bench.task(name);
    const { prompt, brief, task: setup, oracle } = task.hashes;
    const image = await taskImage(task);
    inputs.tasks[name] = {
      ...image && { image: image.id },
      "repo": (await taskRepo(task)).commit,
      prompt,
      brief,
      "set-up": setup,
      oracle,
    };
  }
  for (const name of distinct(lines.map((line) => line.config))) {
    const config = bench.config(name);
    const packs = config.packs.map((name) => bench.pack(name));
    for (const pack of packs) {
      inputs.packs[pack.name] ??= pack.hash ?? (await verifiedPack(pack)).hash;
    }
    const { arm, agent, model, effort } = armOf(config, { bench, typed });
    const flow = flowHash(config, packs);
    inputs.configs[arm] = armInputs({
      agent: agent.name,
      model,
      effort,
      flow,
      shell,
    }, network);
  }
  return inputs;
}

export function inputsOfRun({ meta: { task, arm, conditions }, score }: Stored): FrozenInputs {
  const { repo, prompt, brief, task: setup, packs } = conditions;
  const hashes: Record<string, string> = { repo, prompt, brief, "set-up": setup };
  if (conditions.image) hashes.image = conditions.image;
  if (score.oracle_hash) hashes.oracle = score.oracle_hash;
  return {
    tasks: { [task]: hashes },
    packs,
    configs: { [arm]: armInputs(conditions, conditions.sealed_by_task ? undefined : conditions) },
  };
}

/** Each value under a name such as `oracle of my-task`. */
function byName({ tasks, packs, configs = {} }: FrozenInputs): Map<string, string> {
  const ofPacks = Object.entries(packs).map(([name, hash]) => [name, { pack: hash }] as const);
  const owners = [...Object.entries(tasks), ...ofPacks, ...Object.entries(configs)];
  const values = new Map<string, string>();
  for (const [owner, inputs] of owners) {
    for (const [name, value] of Object.entries(inputs)) values.set(`${name} of ${owner}`, value);
  }
  return values;
}

interface Difference {
  name: string;
  was: string;
  is: string;
}

/** A value that was never registered is free to be anything. */
function differences(registered: FrozenInputs, actual: FrozenInputs): Difference[] {
  const registeredValues = byName(registered);
  return [...byName(actual)]
    .map(([name, is]) => ({ name, was: registeredValues.get(name) ?? is, is }))
    .filter(({ was, is }) => was !== is);
}

function isCorrection({ was, is }: Difference): boolean {
  return CORRECTED_ORACLES[was] === is;
}

/** The names of the values that flowbench itself has corrected since they were registered. */
export function correctedInputs(registered: FrozenInputs, actual: FrozenInputs): string[] {
  return differences(registered, actual).filter(isCorrection).map(({ name }) => name);
}

/** A clause for each other value that is not as it was registered. */
export function changedInputs(registered: FrozenInputs, actual: FrozenInputs): string[] {
  return differences(registered, actual)
    .filter((difference) => !isCorrection(difference))
    .map(({ name, was, is }) => `The ${name} was registered as ${was}, but is ${is}`);
}
