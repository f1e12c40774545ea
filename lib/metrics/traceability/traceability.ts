import { join } from "@std/path";
import { z } from "zod";
import { pattern } from "../../bench/task_schema.ts";
import type { StoredRun } from "../../store/stored_run.ts";
import { walk } from "../../system/files.ts";
import { codeFindingSchema } from "../finding.ts";
import { defineMetric, measured } from "../metric.ts";
import type { ChangedFile } from "../work/change.ts";
import { commitsOfWorker } from "../work/evidence.ts";
import { changedFiles, wholeChange } from "../work/work.ts";
import { commitRecord, isDocument, sectionsOf, traceBehaviours } from "./records.ts";

const behaviour = z.strictObject({ name: z.string(), patterns: z.array(pattern).min(1) });

/** Some workflows keep their records in a folder that git ignores. */
function ignoredDocuments({ paths }: StoredRun): ChangedFile[] {
  return walk(paths.artifacts).filter(isDocument).map((path) => ({
    path,
    before: "",
    after: Deno.readTextFileSync(join(paths.artifacts, path)),
  }));
}

/** Whether the worker left a record of who decided each behaviour, or when. */
export const traceability = defineMetric({
  name: "traceability",
  options: z.object({
    behaviours: z.array(behaviour).default([]).describe(
      "Behaviours to trace to a recorded decision; a record must match every pattern",
    ),
  }),
  fields: z.object({
    traceability_score: measured,
    /** The record that each traced behaviour was found in. */
    traceability_records: z.array(codeFindingSchema).optional(),
  }),

  async measure(context, { behaviours }) {
    if (behaviours.length === 0) return {};
    const { work, run } = context;
    const changed = await changedFiles(wholeChange(work), isDocument);
    const ignored = run ? ignoredDocuments(run.stored) : [];
    const commits = await commitsOfWorker(context);
    const records = [...[...changed, ...ignored].flatMap(sectionsOf), ...commits.map(commitRecord)];
    const { score, citations } = traceBehaviours(behaviours, records);
    return { traceability_score: score, traceability_records: citations };
  },

  values: [{ key: "traceability_score", label: "traceability score", unit: "number" }],
});
