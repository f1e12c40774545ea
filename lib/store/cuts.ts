// cuts.json: the slim candidates that `ablate` chose to test.

import { join } from "@std/path";
import { z } from "zod";
import { writeJson } from "../system/files.ts";
import { FORMAT, format } from "./meta.ts";
import type { CampaignFolder } from "./out_folder.ts";
import { readStored } from "./stored_json.ts";

const cutSchema = z.object({
  /** The candidate config's. */
  name: z.string(),
  /** The parts that it leaves out, beyond those that the whole config does. */
  without: z.array(z.string()),
  kind: z.enum(["never fired", "dear", "combined"]),
});

export type Cut = z.infer<typeof cutSchema>;

const fileSchema = z.object({ format, cuts: z.array(cutSchema) });

function cutsPath({ out, tag }: CampaignFolder): string {
  return join(out, tag ? `cuts-${tag}.json` : "cuts.json");
}

/** Null until they have been chosen. */
export function loadCuts(campaign: CampaignFolder): Cut[] | null {
  return readStored(cutsPath(campaign), fileSchema)?.cuts ?? null;
}

export function saveCuts(campaign: CampaignFolder, cuts: readonly Cut[]): void {
  writeJson(cutsPath(campaign), { format: FORMAT, cuts });
}
