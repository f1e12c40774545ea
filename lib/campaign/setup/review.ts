import { announce } from "../../system/progress.ts";
import { announceRepoSettings } from "../repo_settings.ts";
import type { SetupRequest } from "./request.ts";
import { remainderOf } from "./leave_out.ts";
import { requireUsable, serverHashes, writtenServers } from "./servers.ts";

/** Many tasks share one config. */
const announced = new Set<string>();

async function reviewWithout(request: SetupRequest): Promise<void> {
  const { name, without = [] } = request.config;
  if (without.length === 0) return;
  for (const warning of (await remainderOf(request)).warnings) {
    const text = `warning: ${name}: ${warning}`;
    if (!announced.has(text)) announce(text);
    announced.add(text);
  }
}

/**
 * Refuses a set-up that cannot work, and gives its warnings, before anything is spent.
 * Returns the hashes of its MCP servers, if it has any. `passEnv` is null where no run is live.
 */
export async function reviewSetup(
  request: SetupRequest,
  passEnv: readonly string[] | null,
): Promise<Record<string, string> | undefined> {
  await announceRepoSettings(request);
  await reviewWithout(request);
  const servers = await writtenServers(request);
  requireUsable(servers, request, passEnv);
  return Object.keys(servers).length > 0 ? serverHashes(servers, request.config) : undefined;
}
