import { join } from "@std/path";
import { z } from "zod";
import { remove, writeJson } from "../system/files.ts";
import { withRunsLock } from "./lease.ts";
import { FORMAT, format } from "./meta.ts";
import { liveFolder } from "./out_folder.ts";
import { readStored } from "./stored_json.ts";

/**
 * The runs that unfinished commands have chosen, by a hash of each trial. The same command, run
 * again or at the same time, gets the same runs. Once it has ended, the next one gets new runs.
 */
const chosenSchema = z.object({
  format,
  runs: z.record(z.string(), z.object({ key: z.string(), rep: z.int() })),
});

export type Chosen = z.infer<typeof chosenSchema>["runs"];

export function changeChosen<T>(out: string, change: (chosen: Chosen) => T): Promise<T> {
  const path = join(liveFolder(out), "trials.json");
  return withRunsLock(out, () => {
    const runs = readStored(path, chosenSchema)?.runs ?? {};
    const result = change(runs);
    if (Object.keys(runs).length > 0) writeJson(path, { format: FORMAT, runs });
    else remove(path);
    return result;
  });
}
