import { z } from "zod";

/** Something that a metric found at a place in the work. */
export const codeFindingSchema = z.looseObject({
  kind: z.string(),
  file: z.string(),
  line: z.number().nullable(),
  detail: z.string(),
});

export type CodeFinding = z.infer<typeof codeFindingSchema>;

export function describeFinding({ kind, file, line, detail }: CodeFinding): string {
  const place = line === null ? file : `${file}:${line}`;
  return `${kind} at ${place}: ${detail}`;
}
