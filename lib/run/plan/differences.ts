import type { Agent } from "../../agents/agent.ts";
import { agentNamed } from "../../agents/registry.ts";
import { completeConfig } from "../../bench/config.ts";
import { canonicalModel } from "../../bench/prices.ts";
import type { Conditions } from "../../store/meta.ts";
import { announceOnce } from "../../system/progress.ts";
import type { RunSpec } from "./plan_run.ts";
import { loadedLines } from "../setup/instructions.ts";
import { trySetup } from "../setup/leave_out.ts";
import { partsOf } from "../setup/parts.ts";

interface Side {
  arm: string;
  conditions: Conditions;
}

/** A config sets these, or they follow from its agent and are compared by their effect. */
const BY_CONFIG = ["agent", "flow", "packs", "pack_commands", "mcp", "effort", "instructions_from"];

function unaskedDifferences(one: Conditions, other: Conditions, isPinned: boolean): string[] {
  // With one agent, another model is what a config asked for. With two, it may be a default.
  const expected = [...BY_CONFIG, one.agent === other.agent ? "model" : "agent_version"];
  if (isPinned) expected.push("agent_version");
  if (canonicalModel(one.model) === canonicalModel(other.model)) expected.push("model");
  const keys = Object.keys({ ...one, ...other }) as (keyof Conditions)[];
  return keys.filter((key) => !expected.includes(key)).flatMap((key) => {
    const [first, second] = [one, other].map((side) => JSON.stringify(side[key]) ?? "none");
    return first === second ? [] : [`${key} is ${first} against ${second}`];
  });
}

/** What the repo itself gives an agent: its parts by name, and the lines of its instructions. */
async function repoSetup(spec: RunSpec, agent: Agent): Promise<Record<string, string[]>> {
  const { task, repo, campaign: { sandbox, bench } } = spec;
  const instructions = spec.config.replacesInstructions ? false : undefined;
  const config = completeConfig(spec.config.name, { instructions }, bench.root);
  return await trySetup({ task, repo, sandbox, agent, config, packs: [] }, async ({ setup }) => {
    const parts = (await partsOf(setup)).filter(({ kind }) =>
      kind !== "stage" && kind !== "section"
    );
    return { parts: parts.map(({ part }) => part), lines: await loadedLines(agent, setup.work) };
  });
}

async function repoDifferences(spec: RunSpec, other: Agent): Promise<string[]> {
  const agents = [other, spec.worker.agent];
  if (agents[0] === agents[1]) return [];
  const setups = [await repoSetup(spec, agents[0]), await repoSetup(spec, agents[1])];
  return agents.flatMap(({ name }, side) => {
    const [parts, lines] = ["parts", "lines"].map((key) => {
      const theirs = new Set(setups[1 - side][key]);
      return setups[side][key].filter((item) => !theirs.has(item));
    });
    return [
      ...parts.length > 0 ? [`only ${name} loads the repo's ${parts.join(", ")}`] : [],
      ...lines.length > 0 ? [`only ${name} reads some of the repo's instructions`] : [],
    ];
  });
}

/** Says where an arm differs from the first that it is compared with, beyond their configs. */
export async function announceDifferences(specs: readonly RunSpec[]): Promise<void> {
  for (const spec of specs) {
    const { campaign, task, arm, conditions } = spec;
    const planned = specs.filter((other) => other.task.name === task.name);
    const stored = campaign.earlierRuns().find((meta) =>
      meta.tag === campaign.tag && meta.task === task.name && meta.arm !== arm
    );
    const first: Side | undefined = planned.length > 1 ? planned[0] : stored;
    if (first === undefined || first === spec) continue;
    const isPinned = campaign.bench.configs.some(({ name, agentVersion }) =>
      agentVersion && [first.arm, arm].some((one) => one.split("@")[0] === name)
    );
    const differences = [
      ...unaskedDifferences(first.conditions, conditions, isPinned),
      ...await repoDifferences(spec, agentNamed(first.conditions.agent)),
    ];
    for (const difference of differences) {
      announceOnce(`warning: ${first.arm} and ${arm} differ beyond their configs: ${difference}`);
    }
  }
}
