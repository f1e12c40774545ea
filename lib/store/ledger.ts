import { z } from "zod";
import type { MeteredCall } from "../sandbox/proxy/metered_call.ts";
import { format } from "./meta.ts";

export const tokensSchema = z.object({
  input: z.number(),
  output: z.number(),
  cache_read: z.number(),
  cache_write: z.number(),
  cache_write_1h: z.number(),
});

const usd = z.number().nullable();
const counts = z.record(z.string(), z.number());

/** The spend and activity of a stage, within one turn or over the run. */
export const stageSchema = z.looseObject({
  stage: z.string(),
  phase: z.string(),
  subagent: z.boolean(),
  usd,
  usd_list: usd,
  tokens: z.number(),
  models: z.record(z.string(), tokensSchema),
  /** Main-thread stages sum to the run's time. A subagent's time runs beside them. */
  wall_s: z.number(),
  tools: counts,
  skills: z.array(z.string()),
  hooks: z.array(z.string()),
  files: z.array(z.string()),
  denials: z.number(),
});

/** The spend on one activity, within one turn or over the run. */
const activitySchema = z.looseObject({ activity: z.string(), usd, usd_list: usd });

/** stages.json. Each list sums to the run's `usd`. */
export const stagesSchema = z.looseObject({
  format,
  /** By the skill in force. */
  stages: z.array(stageSchema),
  /** By the flow's slash command. */
  commands: z.array(stageSchema),
  phases: z.array(stageSchema),
  /** By what each call did. `reaccount` adds it to a run that lacks it. */
  activities: z.array(activitySchema).optional(),
  /** The date of the price table behind `usd_list`. */
  prices: z.string(),
});

/** How a CLI's bill compares with the meter's. A run gets the last that any of its turns has. */
export const METER_CHECKS = ["agrees", "differs", "unmetered"] as const;
export type MeterCheck = typeof METER_CHECKS[number];

/** A line of turn-NN.calls.jsonl. Evidence. */
export const meteredCallSchema: z.ZodType<MeteredCall> = z.looseObject({
  id: z.int(),
  at: z.string(),
  asked: z.string().nullable(),
  model: z.string().nullable(),
  status: z.int().nullable(),
  tokens: tokensSchema.nullable(),
  extras: z.looseObject({ fast: z.boolean(), usOnly: z.boolean(), searches: z.number() }).partial()
    .optional(),
  cut_off: z.boolean(),
  refused: z.string().optional(),
});

export const poKindSchema = z.enum(["question", "waiting", "done"]);

/** po-NN.json. Evidence. */
export const poRecordSchema = z.looseObject({
  format,
  /** `null` when the PO could not be reached, or was stopped. */
  kind: poKindSchema.nullable(),
  reply: z.string(),
  facts: z.array(z.object({ id: z.string(), asked: z.boolean() })),
  /** The paths of those that it was shown. */
  documents: z.array(z.string()).optional(),
  /** The heuristic decided, after two unusable answers. */
  fallback: z.boolean(),
  errors: z.array(z.string()),
  usd,
  usd_is_lower_bound: z.boolean().optional(),
  tokens: tokensSchema,
  wall_s: z.number(),
  calls: z.array(meteredCallSchema).optional(),
});

/** turn-NN.request.json, written before the CLI starts. Evidence. */
export const turnRequestSchema = z.looseObject({
  format,
  turn: z.int(),
  prompt: z.string(),
  /** `resume` continues a turn that a usage limit cut short, and counts as no turn of its own. */
  source: z.enum(["task", "flow", "po", "nudge", "restart", "resume"]),
  /** The flow's stage. */
  stage: z.string(),
  /** The slash command that the prompt types, without its slash. */
  command: z.string().nullable(),
  /** The flow does not expect code in this stage. */
  design: z.boolean(),
  /** The session that it resumes. */
  resume: z.string().nullable(),
  started_at: z.string(),
  /** Its calls pass the meter. A run from before the meter lacks the key. */
  metered: z.boolean().optional(),
});

/** turn-NN.exit.json; missing if flowbench itself was killed. Evidence. */
export const turnExitSchema = z.looseObject({
  format,
  code: z.number(),
  wall_s: z.number(),
  /** Why flowbench ended the CLI, if it did. */
  stopped: z.string().nullable(),
  /** In a design stage: the source files that changed, by whatever tool. */
  edited: z.array(z.string()),
});

/** A line of turns.jsonl. */
export const turnRecordSchema = turnRequestSchema.extend({
  session: z.string().nullable(),
  ending: z.string(),
  /** The worker's last message. */
  text: z.string(),
  wall_s: z.number(),
  usd,
  usd_is_lower_bound: z.boolean(),
  usd_list: usd,
  tokens: z.number(),
  models: z.record(z.string(), tokensSchema),
  segments: z.array(stageSchema),
  activities: z.array(activitySchema).optional(),
  tools: counts,
  skills: z.array(
    z.object({ skill: z.string(), pack: z.string().nullable(), resolved: z.boolean() }),
  ),
  hooks: z.array(z.object({ event: z.string(), ok: z.boolean() })),
  files: z.array(z.string()),
  denials: z.array(z.object({ tool: z.string(), target: z.string() })),
  /** The calls that were seen, priced one by one, against the CLI's own total. */
  pricing_check: z.object({ calls_usd: usd, reported_usd: usd, ok: z.boolean().nullable() }),
  meter: z.enum(METER_CHECKS).optional(),
  unreadable_lines: z.number(),
  po: poRecordSchema.nullable(),
  milestone: z.int().default(1),
});

export type Stage = z.infer<typeof stageSchema>;
export type ActivitySpend = z.infer<typeof activitySchema>;
export type Stages = z.infer<typeof stagesSchema>;
export type PoRecord = z.infer<typeof poRecordSchema>;
export type TurnRequest = z.infer<typeof turnRequestSchema>;
export type TurnExit = z.infer<typeof turnExitSchema>;
export type TurnRecord = z.infer<typeof turnRecordSchema>;
