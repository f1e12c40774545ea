import type { CostBasis } from "../../analysis/dataset/dataset.ts";
import type { PoRecord, TurnRecord } from "../../store/ledger.ts";
import { RUN_FILES } from "../../store/stored_run.ts";
import { type Block, note } from "../document.ts";
import { money, time } from "../figures.ts";

const MOST_CHARACTERS = 20_000;

function message(speaker: string, whole: string, side: "worker" | "user"): Block {
  const text = whole.length > MOST_CHARACTERS
    ? `${whole.slice(0, MOST_CHARACTERS)}\n[cut: the rest is in ${RUN_FILES.turns}]`
    : whole;
  return { kind: "message", speaker, text, isReply: side === "worker" };
}

function poBlocks(po: PoRecord, nextPrompt: string | undefined): Block[] {
  const reader = po.fallback ? "A heuristic" : "The PO";
  const reading = `${reader} read this as: ${po.kind ?? "no answer"}.`;
  const facts = po.facts.map(({ id, asked }) => `${id} (${asked ? "asked" : "volunteered"})`);
  const summary = note(facts.length > 0 ? `${reading} Facts given: ${facts.join(", ")}.` : reading);
  // A reply that was sent on shows as the next turn's prompt.
  if (!po.reply || nextPrompt?.includes(po.reply)) return [summary];
  return [summary, message("PO, not sent on", po.reply, "user")];
}

export function conversationBlocks(turns: readonly TurnRecord[], basis: CostBasis): Block[] {
  return turns.flatMap((turn, i) => {
    const sender = turn.source === "po" ? "PO" : turn.source;
    return [
      message(`Turn ${turn.turn}, ${turn.stage}: from the ${sender}`, turn.prompt, "user"),
      message(`Worker, ${money(turn[basis])}, ${time(turn.wall_s)}`, turn.text, "worker"),
      ...turn.po ? poBlocks(turn.po, turns[i + 1]?.prompt) : [],
    ];
  });
}
