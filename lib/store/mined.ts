import { z } from "zod";

export const RECORD_FILE = "mined.json";

const entrySchema = z.object({
  task: z.string().optional(),
  /** A hash of the prompt and the brief that it was mined with. */
  texts: z.string().optional(),
  reason: z.string().optional(),
  detail: z.string().optional(),
  /** A hash of the options that it was built with. Other options may have more luck. */
  options: z.string().optional(),
});

export const recordSchema = z.object({
  format: z.literal(1),
  commits: z.record(z.string(), entrySchema),
});

export type Entry = z.infer<typeof entrySchema>;
