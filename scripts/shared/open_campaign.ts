import { type Bench, loadBench } from "../../lib/bench/bench.ts";
import { type Campaign, openCampaign, type Purpose } from "../../lib/run/plan/campaign.ts";
import { settingsFor } from "../../lib/run/plan/settings.ts";
import { METRICS } from "../../lib/metrics/registry.ts";
import type { BenchSandbox } from "../../lib/sandbox/sandbox.ts";
import type { Args } from "../../lib/ui/command.ts";
import { runRequest, sandboxFlags } from "../../lib/ui/run_flags.ts";
import { chooseSandbox, type SandboxRequest } from "../../lib/run/plan/bench_sandbox.ts";

/** Opens the campaign that a command line asks for. */
export async function campaignOf(args: Args, purpose?: Purpose): Promise<Campaign> {
  const request = runRequest(args);
  return await openCampaign(await loadBench(args.values.bench, METRICS), request, purpose);
}

/** The sandbox alone, for a command that makes no runs. */
export function sandboxFor(
  bench: Bench,
  args: Args,
  request: Omit<SandboxRequest, "settings"> = {},
): Promise<BenchSandbox> {
  return chooseSandbox(bench, { ...request, ...settingsFor(bench, sandboxFlags(args)) });
}
