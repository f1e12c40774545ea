import type { ActivitySpend, Stage, TurnRecord } from "../store/ledger.ts";
import type { Meta } from "../store/meta.ts";
import { columns, dollars, duration } from "../system/text.ts";

function said(speaker: string, text: string): string {
  return `${speaker}\n${text.trim().replace(/^/gm, "  | ")}`;
}

const SPEAKERS = {
  task: "Task",
  flow: "Flow",
  po: "PO",
  nudge: "Driver",
  restart: "Driver, to a fresh agent",
  resume: "After a usage limit",
};

function turnText(record: TurnRecord): string {
  const { turn, stage, usd, wall_s, ending, po } = record;
  const heading = `--- Turn ${turn}, ${stage}: ${dollars(usd)}, ${duration(wall_s)}`;
  const lines = [
    ending === "done" ? heading : `${heading}, ${ending}`,
    said(`${SPEAKERS[record.source]}:`, record.prompt),
  ];
  for (const { tool, target } of record.denials) {
    const [firstLine] = target.split("\n");
    lines.push(`Denied: ${tool} ${firstLine.slice(0, 200)}`);
  }
  lines.push(said("Worker:", record.text || "(nothing)"));
  if (po) {
    const judge = po.fallback ? "The heuristic" : "The PO";
    lines.push(`${judge} takes this as: ${po.kind ?? "(no answer)"}`);
  }
  return lines.join("\n");
}

export function conversationText(turns: readonly TurnRecord[]): string {
  return turns.map(turnText).join("\n\n");
}

export function runHeading(meta: Meta): string {
  const arm = meta.label ? `${meta.arm} (${meta.label})` : meta.arm;
  const agent = `${meta.agent} ${meta.conditions.agent_version}`;
  return `${meta.task}, ${arm}, rep ${meta.rep}: ${agent}, ${meta.model}`;
}

export function stageTable(stages: readonly Stage[]): string {
  const rows = stages.map(({ stage, usd, tokens, wall_s }) => {
    return [stage, dollars(usd), tokens.toLocaleString("en-US"), duration(wall_s)];
  });
  return columns([["stage", "usd", "tokens", "time"], ...rows]);
}

export function activityTable(activities: readonly ActivitySpend[]): string {
  const rows = activities.map(({ activity, usd }) => [activity, dollars(usd)]);
  return rows.length === 0 ? "" : columns([["activity", "usd"], ...rows]);
}
