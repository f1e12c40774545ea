import type { Stage, TurnRecord } from "../runs/ledger.ts";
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

export function conversationText(turns: readonly TurnRecord[]): string {
  return turns.map(({ turn, stage, source, prompt, text, usd, wall_s, ending, denials, po }) =>
    [
      `--- Turn ${turn}, ${stage}: ${dollars(usd)}, ${duration(wall_s)}${
        ending === "done" ? "" : `, ${ending}`
      }`,
      said(`${SPEAKERS[source]}:`, prompt),
      ...denials.map(({ tool, target }) =>
        `Denied: ${tool} ${target.split("\n")[0].slice(0, 200)}`
      ),
      said("Worker:", text || "(nothing)"),
      ...po
        ? [`${po.fallback ? "The heuristic" : "The PO"} takes this as: ${po.kind ?? "(no answer)"}`]
        : [],
    ].join("\n")
  ).join("\n\n");
}

export function stageTable(stages: readonly Stage[]): string {
  const rows = stages.map((
    stage,
  ) => [
    stage.stage,
    dollars(stage.usd),
    stage.tokens.toLocaleString("en-US"),
    duration(stage.wall_s),
  ]);
  return columns([["stage", "usd", "tokens", "time"], ...rows]);
}
