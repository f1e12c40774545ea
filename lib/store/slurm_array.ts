import { join } from "@std/path";
import { z } from "zod";
import { writeJson } from "../system/files.ts";
import { hashValue } from "../system/hash.ts";
import { conditionsSchema, format } from "./meta.ts";
import { liveFolder } from "./out_folder.ts";
import { readStored } from "./stored_json.ts";

/** What a job array is to run. The matrix file, bench or agent may change while it is queued. */
const arraySchema = z.object({
  format,
  /** By agent: the held executable. */
  executables: z.record(z.string(), z.string()),
  /** Element N runs entry N, from 0. */
  runs: z.array(
    z.object({ config: z.string(), task: z.string(), rep: z.int(), conditions: conditionsSchema }),
  ),
});

export type SlurmArray = z.infer<typeof arraySchema>;

/** Gives the path that each element is to read. Call it under the runs lock. */
export function saveArray(out: string, array: SlurmArray): string {
  const path = join(liveFolder(out), `slurm-${hashValue(array)}.json`);
  writeJson(path, array);
  return path;
}

export function loadArray(path: string): SlurmArray | null {
  return readStored(path, arraySchema);
}
