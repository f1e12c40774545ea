import { z } from "zod";

export const cutSchema = z.object({
  /** The candidate config's. */
  name: z.string(),
  /** The parts that it leaves out, beyond those that the whole config does. */
  without: z.array(z.string()),
  kind: z.enum(["never fired", "dear", "combined"]),
});

export type Cut = z.infer<typeof cutSchema>;
