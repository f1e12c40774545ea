import { parseLine } from "../../system/lines.ts";
import { REDACTED, type Redactor } from "../../system/secrets.ts";
import { FRAGMENT } from "./parser.ts";

const TEXT_FIELDS = ["text", "partial_json", "thinking"];

/**
 * A model that repeats a credential streams it in pieces, so a block's pieces are held until it is
 * whole.
 */
export function createScrubber(redactor: Redactor): (line: string | null) => string[] {
  let held: string[] = [];
  const release = (): string[] => {
    const lines = held;
    held = [];
    const pieces = lines.map(parseLine);
    const whole = pieces.flatMap((piece) =>
      TEXT_FIELDS.map((field) => piece?.event.delta?.[field] ?? "")
    ).join("");
    if (!redactor.finds(whole)) return lines;
    return pieces.filter(Boolean).map((piece) => {
      for (const field of TEXT_FIELDS) {
        if (piece.event.delta?.[field]) piece.event.delta[field] = REDACTED;
      }
      return JSON.stringify(piece);
    });
  };
  return (line) => {
    if (line === null) return release();
    if (line.startsWith(`${FRAGMENT}delta`)) {
      held.push(line);
      return [];
    }
    // A subagent's lines can fall between the pieces.
    const endsBlock = line.startsWith('{"type":"stream_event"') ||
      line.includes('"parent_tool_use_id":null');
    return endsBlock ? [...release(), line] : [line];
  };
}
