import { z } from "zod";
import type { Brief } from "../../bench/brief.ts";
import { sum } from "../../stats/summary.ts";
import { poKindSchema } from "../../store/ledger.ts";
import type { Document } from "./documents.ts";
import type { PoMethod } from "./method.ts";

/** A message of the worker's, and what the PO said to it. */
export interface EarlierTurn {
  message: string;
  reply: string;
}

export interface Consultation {
  method: PoMethod;
  request: string;
  brief: Brief;
  /** The config's note on how its workflow goes. */
  note: string | undefined;
  stage: string;
  /**
   * What follows is not for the PO to start, so a delivered stage is `done` even when it asks for a
   * go-ahead.
   */
  staged: boolean;
  /** `done` ends the stage even if it comes with a reply. */
  closing: boolean;
  /** Oldest first. */
  earlier: readonly EarlierTurn[];
  message: string;
  documents: readonly Document[];
}

/** What we accept. `facts` is optional, and a stray key is no reason to ask again. */
export const answerSchema = z.object({
  kind: poKindSchema,
  reply: z.string().default(""),
  facts: z.array(z.unknown()).catch([]),
}).refine(
  (answer) => answer.kind !== "question" || answer.reply.trim() !== "",
  "a question needs a reply",
);

export type Answer = z.infer<typeof answerSchema>;

/** What the model is asked for. */
export const ANSWER_JSON_SCHEMA = {
  type: "object",
  properties: {
    kind: { type: "string", enum: poKindSchema.options },
    reply: { type: "string" },
    facts: {
      type: "array",
      items: {
        type: "object",
        properties: { id: { type: "string" }, asked: { type: "boolean" } },
        required: ["id", "asked"],
        additionalProperties: false,
      },
    },
  },
  required: ["kind", "reply"],
  additionalProperties: false,
};

const STAGED =
  `The developer works in stages, and someone else starts the next one. A stage that has delivered its output, \
and only asks whether to go on or to start, is "done". Never tell the developer to start building.`;

/** The end of a message holds its questions. */
const LONGEST_MESSAGE = 60_000;

/** Of an earlier message, once the conversation is too long to remember whole. */
const REMEMBERED_END = 1000;

/** What the PO itself said is forgotten last. */
function remembered(earlier: readonly EarlierTurn[], limit: number): string {
  const textOf = ({ message, reply }: EarlierTurn): string =>
    `<developer>\n${message}\n</developer>${reply && `\n<you>\n${reply}\n</you>`}\n`;
  const turns = earlier.map(textOf);
  const isTooLong = (): boolean => sum(turns.map(({ length }) => length)) > limit;
  for (const [index, { message, reply }] of earlier.entries()) {
    if (isTooLong()) turns[index] = textOf({ message: message.slice(-REMEMBERED_END), reply });
  }
  while (isTooLong()) turns.shift();
  return turns.join("");
}

export function poPrompt(consultation: Consultation): string {
  const { method, request, brief, note, stage, staged, earlier, message, documents } = consultation;
  const memory = remembered(earlier, method.memory);
  return [
    method.instructions,
    `<your-request>\n${request}\n</your-request>`,
    `<your-brief>\n${brief.text}\n</your-brief>`,
    ...staged ? [STAGED, `The current stage is ${stage}.`] : [],
    ...note ? [note] : [],
    ...memory ? [`<earlier-conversation>\n${memory}</earlier-conversation>`] : [],
    ...documents.map(({ path, text }) =>
      `<document path=${JSON.stringify(path)}>\n${text}\n</document>`
    ),
    `<developer-message>\n${message.slice(-LONGEST_MESSAGE) || "(nothing)"}\n</developer-message>`,
  ].join("\n\n");
}
