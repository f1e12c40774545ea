import { z } from "zod";
import { conditionsSchema, format } from "./meta.ts";

/** What a job array is to run. The matrix file, bench or agent may change while it is queued. */
export const submissionSchema = z.object({
  format,
  /** By agent: the held executable. */
  executables: z.record(z.string(), z.string()),
  /** Element N runs entry N, from 0. */
  runs: z.array(
    z.object({ config: z.string(), task: z.string(), rep: z.int(), conditions: conditionsSchema }),
  ),
});

export type Submission = z.infer<typeof submissionSchema>;
