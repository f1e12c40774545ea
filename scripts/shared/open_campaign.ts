import { loadBench } from "../../lib/bench/bench.ts";
import { type Campaign, openCampaign } from "../../lib/campaign/campaign.ts";
import type { Args } from "../../lib/ui/command.ts";
import { runRequest } from "../../lib/ui/run_flags.ts";
import { METRICS } from "../../lib/metrics/registry.ts";

/** Opens the campaign that a command line asks for. */
export async function campaignOf(args: Args): Promise<Campaign> {
  const request = runRequest(args);
  return await openCampaign(await loadBench(args.values.bench, METRICS), request);
}
