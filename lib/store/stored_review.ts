// What `flowbench review` keeps beside the runs.

import { join } from "@std/path";
import { z } from "zod";
import { writeJson } from "../system/files.ts";
import { FORMAT, format } from "./meta.ts";
import { readStored } from "./stored_json.ts";

const SUMMARY = "review.json";

/** The judge's answer on two changes, shown as A and B. */
export const opinionSchema = z.object({
  reasons: z.string(),
  preferred: z.enum(["A", "B", "tie"]),
});

/** One answer of the judge. Evidence. */
const answerSchema = opinionSchema.extend({ format });

/** A run that is made again under the same name has another start. */
const runSchema = z.object({ id: z.string(), started_at: z.string() });

const plantedSchema = z.looseObject({
  task: z.string(),
  /** What was done to the copy of the reference. */
  flaw: z.string(),
  is_longer: z.boolean(),
  /** It preferred the reference in both orders. */
  is_right: z.boolean(),
  reasons: z.array(z.string()),
});

const pairSchema = z.looseObject({
  task: z.string(),
  config: z.string(),
  candidate_run: runSchema,
  baseline_run: runSchema,
  preferred: z.enum(["candidate", "baseline", "tie"]),
  /** With the candidate's change as A, and then as B. None if the two changes are the same. */
  reasons: z.array(z.string()),
});

/** review.json, derived from the answers. */
const reviewSchema = z.looseObject({
  format,
  rehearsal: z.boolean(),
  baseline: z.string(),
  agent: z.string(),
  model: z.string(),
  rubric: z.string(),
  /** `untested`: it stopped before the planted pairs could accept or refuse the judge. */
  judge: z.enum(["accepted", "refused", "untested"]),
  /** Why the review ended early, if it did. */
  stopped: z.string().nullable(),
  planted: z.array(plantedSchema),
  pairs: z.array(pairSchema),
  /** Pairs of passing runs that were too large to show. */
  too_large: z.number(),
  /** Of every question of this campaign's reviews. It is no part of any config's cost. */
  usd: z.number(),
  usd_is_lower_bound: z.boolean(),
});

export type Opinion = z.infer<typeof opinionSchema>;
export type PairResult = z.infer<typeof pairSchema>;
export type Review = z.infer<typeof reviewSchema>;

/** The review of one campaign. */
export class StoredReview {
  /** The name of its folder, and of its lines in the bill. */
  readonly name: string;
  readonly folder: string;

  constructor(out: string, tag: string | null) {
    this.name = tag === null ? "review" : `review-${tag}`;
    this.folder = join(out, this.name);
  }

  /** Null if there has been none. */
  read(): Review | null {
    return readStored(join(this.folder, SUMMARY), reviewSchema);
  }

  write(review: Review): void {
    writeJson(join(this.folder, SUMMARY), review);
  }

  /** `question` is a hash of the judge and the prompt. */
  readAnswer(question: string): Opinion | null {
    return readStored(this.#answerPath(question), answerSchema);
  }

  writeAnswer(question: string, opinion: Opinion): void {
    writeJson(this.#answerPath(question), { format: FORMAT, ...opinion });
  }

  #answerPath(question: string): string {
    return join(this.folder, "answers", `${question}.json`);
  }
}
