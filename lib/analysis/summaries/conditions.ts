import { describeNetwork } from "../../run/plan/network_mode.ts";
import { distinct, groupBy } from "../../system/collections.ts";
import { plural } from "../../system/wording.ts";
import type { Run, Stored } from "../dataset/dataset.ts";

/** One thing that should be the same throughout its scope, with every value that it had. */
export interface Condition {
  name: string;
  /** A task, an arm, an agent, or empty for all runs. */
  scope: string;
  values: { value: string; runs: number; configs: string[] }[];
}

type Reading = [name: string, scope: string, value: string | null | undefined];

function storedReadings({ meta, score, stages }: Stored): Reading[] {
  const { task, arm, conditions } = meta;
  const { max_turns, max_steps, timeout_s, run_budget_usd } = conditions.caps;
  const budget = run_budget_usd === null ? "" : `, $${run_budget_usd}`;
  return [
    ["effort", "", conditions.effort ?? "default"],
    ["shell", "", conditions.shell ?? "listed"],
    ["network", conditions.sealed_by_task ? task : "", describeNetwork(conditions)],
    [
      "managed settings",
      conditions.agent,
      conditions.shell && (conditions.managed_settings ?? "none"),
    ],
    ["PO model", "", `${conditions.po_agent} ${conditions.po_model}`],
    ["PO method", "", String(conditions.po_method ?? 1)],
    ["flowbench", "", meta.flowbench],
    ["price table", "", stages?.prices],
    ["bench", "", meta.bench],
    ["repo", task, conditions.repo],
    ["prompt", task, conditions.prompt],
    ["brief", task, conditions.brief],
    ["set-up", task, conditions.task],
    ["image", task, conditions.image],
    ["oracle", task, score.oracle_hash],
    [
      "caps",
      task,
      `${plural(max_turns, "turn")}, ${plural(max_steps, "step")}, ${timeout_s} s${budget}`,
    ],
    ["flow", arm, conditions.flow],
    ...Object.entries(conditions.mcp ?? {})
      .map(([server, hash]): Reading => [`MCP server ${server}`, arm, hash]),
    ["packs' commands", arm, conditions.pack_commands],
    ...Object.entries(conditions.packs).map(([pack, hash]): Reading => ["pack", pack, hash]),
    ["set of packs", arm, Object.keys(conditions.packs).sort().join(", ") || "none"],
  ];
}

function readingsOf({ agent, agent_version, model, stored }: Run): Reading[] {
  return [
    ["agent", "", agent],
    ["agent version", agent ?? "", agent_version],
    ["model", "", model],
    ...stored ? storedReadings(stored) : [],
  ];
}

/** The versions and hashes behind the runs. */
export function conditionsOf(runs: readonly Run[]): Condition[] {
  const readings = runs.flatMap((run) =>
    readingsOf(run).flatMap(([name, scope, value]) =>
      value ? [{ name, scope, value, arm: run.arm }] : []
    )
  );
  const byCondition = groupBy(readings, ({ name, scope }) => `${name}\n${scope}`);
  return [...byCondition.values()].map((group) => ({
    name: group[0].name,
    scope: group[0].scope,
    values: [...groupBy(group, ({ value }) => value)].map(([value, same]) => ({
      value,
      runs: same.length,
      configs: distinct(same.map(({ arm }) => arm)),
    })),
  }));
}
