import type { Agent } from "../../agents/agent.ts";
import type { ManagedRun } from "../../agents/agent.ts";
import { type ManagedSettings, readManagedSettings } from "../../agents/managed_settings.ts";
import { BlockedError } from "../../system/errors.ts";

/** The agent's managed settings on this machine, if any. Throws if they would break the run. */
export async function usableManagedSettings(
  agent: Agent,
  run: ManagedRun,
): Promise<ManagedSettings | null> {
  const managed = agent.managed && await readManagedSettings(agent.managed);
  if (!managed) return null;
  const obstacles = agent.managed?.obstacles(managed.settings, run).filter(Boolean) ?? [];
  if (obstacles.length === 0) return managed;
  throw new BlockedError(
    `the managed settings of ${agent.name} (${managed.paths.join(", ")}) would break the run: ` +
      `${obstacles.join("; ")}.\nRun on a machine without them, or ask your administrator.`,
  );
}
