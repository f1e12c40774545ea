import type { EndEvent, OwnEnding } from "../store/agent_event.ts";
import { parseLine } from "../system/lines.ts";

/** How a failed model call ends a turn: by the worker's own doing, or by the provider's. */
export type Failure = Pick<EndEvent, "ending" | "text" | "status" | "lasting" | "resetsAt">;

/** What an error code means. `login` and `refused` last until the user acts. */
export type Meaning = OwnEnding | "login" | "refused";

/** The codes in the error bodies of the providers' APIs. */
const API_CODES: Record<string, Meaning> = {
  context_length_exceeded: "context_full",
  model_max_prompt_tokens_exceeded: "context_full",
  request_too_large: "context_full",
  content_filter: "refusal",
  content_policy_violation: "refusal",
  cyber_policy: "refusal",
  bio_policy: "refusal",
  misalignment_policy_violation: "refusal",
  invalid_prompt: "refusal",
  max_output_tokens: "reply_too_long",
  API_KEY_INVALID: "login",
  billing_error: "refused",
  model_not_found: "refused",
  model_not_supported: "refused",
  insufficient_quota: "refused",
  credit_balance_exhausted: "refused",
  enforced_spend_limit_reached: "refused",
  api_key_spend_limit_exceeded: "refused",
  project_spend_limit_exceeded: "refused",
  organization_spend_limit_exceeded: "refused",
  organization_usage_limit_exceeded: "refused",
};

/** Anthropic's API sends these as a plain 400 with no code, and documents only their wording. */
const API_MESSAGES: [string, Meaning][] = [
  ["You have reached your specified API usage limits", "refused"],
  ["You have reached your specified workspace API usage limits", "refused"],
  ["Your credit balance is too low", "refused"],
  ["Output blocked by content filtering policy", "refusal"],
];

export interface ErrorReport {
  text: string;
  status?: number | null;
  /** The codes and types that the CLI gave, the most telling first. */
  codes: readonly unknown[];
  /** Set if a usage limit is in force, in Unix seconds. */
  resetsAt?: number;
}

/** A CLI's own pauses are shorter. A longer one is the provider's, for a usage limit. */
export const LONGEST_RETRY_SECONDS = 60;

/** What a provider's own answer says of an error. */
export function readErrorResponse(headers: Record<string, string>, body: string): ErrorReport {
  const { error } = Object([parseLine(body)].flat()[0]);
  const details = [error?.details ?? []].flat();
  // Anthropic's plans give the end of a limit in a header, and OpenAI's in the body.
  const isRejected = headers["anthropic-ratelimit-unified-status"] === "rejected";
  const resetsAt = isRejected ? headers["anthropic-ratelimit-unified-reset"] : error?.resets_at;
  return {
    text: String(error?.message ?? body),
    codes: [...details.map((one) => one?.error_code ?? one?.reason), error?.code, error?.type],
    resetsAt: Number(resetsAt) || undefined,
  };
}

function meaningOf(
  { text, codes }: ErrorReport,
  cliCodes: Record<string, Meaning>,
): Meaning | undefined {
  const known = new Map<unknown, Meaning>(Object.entries({ ...API_CODES, ...cliCodes }));
  const byCode = codes.map((code) => known.get(code)).find(Boolean);
  return byCode ?? API_MESSAGES.find(([message]) => text.includes(message))?.[1];
}

/**
 * Sorts an error by the CLI's own codes and the provider's.
 * One that is not known may pass with time.
 */
export function sortFailure(report: ErrorReport, cliCodes: Record<string, Meaning> = {}): Failure {
  const { text, status = null, resetsAt } = report;
  if (resetsAt !== undefined) return { ending: "provider_error", text, status, resetsAt };
  const meaning = meaningOf(report, cliCodes);
  if (meaning === undefined) return { ending: "provider_error", text, status };
  if (meaning === "login" || meaning === "refused") {
    return { ending: "provider_error", text, status, lasting: meaning };
  }
  return { ending: meaning, text, status };
}

/**
 * A CLI carries on without a subagent that the provider cut short, but what it then delivers says
 * nothing of the workflow. A request that was itself at fault, such as a prompt that grew too long,
 * is no outage.
 */
export function isOutage({ ending, status, lasting }: Failure): boolean {
  if (ending !== "provider_error") return false;
  return lasting !== undefined || (status !== 400 && status !== 413);
}
