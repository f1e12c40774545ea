import { distinct, groupBy } from "../collections.ts";
import type { Run, Stored } from "../dataset/dataset.ts";
import { plural } from "../wording.ts";

/** One thing that should be the same throughout its scope, with every value that it had. */
export interface Condition {
  name: string;
  /** A task, a config, an agent, or empty for all runs. */
  scope: string;
  values: { value: string; runs: number; configs: string[] }[];
}

type Reading = [name: string, scope: string, value: string | null | undefined];

function storedReadings({ meta, score, stages }: Stored): Reading[] {
  const { task, arm, conditions: c } = meta;
  const { max_turns, max_steps, timeout_s, run_budget_usd } = c.caps;
  const budget = run_budget_usd === null ? "" : `, $${run_budget_usd}`;
  return [
    ["effort", "", c.effort ?? "default"],
    ["shell", "", c.shell ?? "listed"],
    ["managed settings", c.agent, c.shell && (c.managed_settings ?? "none")],
    ["PO model", "", `${c.po_agent} ${c.po_model}`],
    ["flowbench", "", meta.flowbench],
    ["price table", "", stages?.prices],
    ["bench", "", meta.bench],
    ["repo", task, c.repo],
    ["prompt", task, c.prompt],
    ["brief", task, c.brief],
    ["set-up", task, c.task],
    ["oracle", task, score.oracle_hash],
    [
      "caps",
      task,
      `${plural(max_turns, "turn")}, ${plural(max_steps, "step")}, ${timeout_s} s${budget}`,
    ],
    ["flow", arm, c.flow],
    ["packs' commands", arm, c.pack_commands],
    ...Object.entries(c.packs).map(([pack, hash]): Reading => ["pack", pack, hash]),
    ["set of packs", arm, Object.keys(c.packs).sort().join(", ") || "none"],
  ];
}

/** The versions and hashes behind the runs. */
export function conditionsOf(runs: readonly Run[]): Condition[] {
  const readings = runs.flatMap(({ config, agent, agent_version, model, stored }) => {
    const all: Reading[] = [["agent", "", agent], ["agent version", agent ?? "", agent_version], [
      "model",
      "",
      model,
    ]];
    return [...all, ...stored ? storedReadings(stored) : []]
      .flatMap(([name, scope, value]) => value ? [{ name, scope, value, config }] : []);
  });
  return [...groupBy(readings, ({ name, scope }) => `${name}\n${scope}`).values()].map((group) => ({
    name: group[0].name,
    scope: group[0].scope,
    values: [...groupBy(group, ({ value }) => value)].map(([value, same]) => ({
      value,
      runs: same.length,
      configs: distinct(same.map(({ config }) => config)),
    })),
  }));
}
