import type { ProviderError } from "../../agents/cli.ts";
import type { OwnEnding } from "../../store/agent_event.ts";
import type { DriverRecord } from "../../store/score.ts";

/** Why a run, or one milestone of it, takes no more turns. */
export type RunEnding = Pick<DriverRecord, "status" | "end_reason" | "cause">;

export const DONE: RunEnding = { status: "scored", end_reason: "done", cause: null };

/**
 * A run that hits a cap, ours or the model's, is scored as it stands.
 * Leaving it out would flatter hungry workflows.
 */
export function capped(
  cap: "max_turns" | "timeout" | "run_budget" | "output_limit" | OwnEnding,
): RunEnding {
  return { status: "scored", end_reason: cap, cause: null };
}

export const INTERRUPTED: RunEnding = {
  status: "interrupted",
  end_reason: "signal",
  cause: "it was interrupted",
};

/** A probe asks one question of a run, and its work is not worth scoring. */
export const PROBED: RunEnding = {
  status: "interrupted",
  end_reason: "probe",
  cause: "it was a probe, and had seen what it was for",
};

/** Never scored: that would punish the dear workflows that a budget cuts first. */
export const OUT_OF_BUDGET: RunEnding = {
  status: "interrupted",
  end_reason: "budget",
  cause: "the campaign's budget ran out",
};

/** With a cost that is unknown, going on could spend any amount. */
export const UNPRICED: RunEnding = {
  status: "blocked",
  end_reason: "refused",
  cause:
    'a budget cannot be kept, since a turn\'s cost is unknown. Add its models under "prices" in your settings, ' +
    "have the agent report its usage, or drop the budget.",
};

export function invalid(reason: "setup" | "leak" | "agent_error", cause: string): RunEnding {
  return { status: "invalid", end_reason: reason, cause };
}

/** It is ours to answer for, so the run is neither scored nor held against its config. */
export function proxyFailed(cause: string): RunEnding {
  return { status: "blocked", end_reason: "proxy", cause };
}

export function stalled(seconds: number): RunEnding {
  return { status: "blocked", end_reason: "stalled", cause: `the CLI was silent for ${seconds} s` };
}

/** `login` and `refused` need the user; `provider_error` may pass with time. */
export function blocked({ status, text, lasting }: ProviderError): RunEnding {
  const said = `${status === null ? "" : `HTTP ${status}: `}${text.slice(0, 500)}`;
  if (lasting === "login" || (!lasting && (status === 401 || status === 403))) {
    const wayOut =
      "Log in with the agent's CLI or set its API key. To try flowbench with no account, add --rehearse.";
    return {
      status: "blocked",
      end_reason: "login",
      cause: `the login is missing or was refused (${said}). ${wayOut}`,
    };
  }
  if (lasting || status === 404 || status === 402) {
    const cause =
      `the provider refused (${said}). Check the account's credit and spend limits, and the model's name.`;
    return { status: "blocked", end_reason: "refused", cause };
  }
  return {
    status: "blocked",
    end_reason: "provider_error",
    cause: `the provider failed (${said})`,
  };
}
