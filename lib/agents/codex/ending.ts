// deno-lint-ignore-file no-explicit-any explicit-module-boundary-types
import type { AgentEvent } from "../../store/agent_event.ts";
import { type Failure, type Meaning, sortFailure } from "../failure.ts";

/** `CodexErrorInfo` in Codex's protocol, where it differs from the API's own codes. */
const CODES: Record<string, Meaning> = {
  context_window_exceeded: "context_full",
  unauthorized: "login",
  // It stands for a used-up quota too.
  // With a reset time, it is waited out before any code is looked at.
  usage_limit_exceeded: "refused",
};

/**
 * The PO keeps no log, and Codex prints no code.
 * These are its fixed messages for the codes that matter there.
 */
const PRINTED: [RegExp, string][] = [
  [/^You.ve hit your usage limit|^Quota exceeded/, "usage_limit_exceeded"],
  [/^Your API .* has reached its spend limit/, "project_spend_limit_exceeded"],
];

/** An error as Codex logs it. What it prints has only the message. */
export interface CodexError {
  message: string;
  codex_error_info?: string | Record<string, { http_status_code?: number }>;
}

export function statusIn(message: string): number | null {
  if (/missing environment variable|(log|sign) ?in again|could not be refreshed/i.test(message)) {
    return 401;
  }
  return Number(/status:? (\d{3})\b/.exec(message)?.[1]) || null;
}

/** When the last of the used-up windows in a `token_count` event ends, in Unix seconds. */
export function resetOfWindows({ rate_limits: limits }: any): number | undefined {
  const full = [limits?.primary, limits?.secondary].filter((window) =>
    window?.used_percent >= 100 && window.resets_at
  );
  return full.length > 0 ? Math.max(...full.map((window) => window.resets_at)) : undefined;
}

/**
 * Codex prints a local time, cut to the minute: `9:31 PM` for today, else `Jan 2nd, 2027 9:31 PM`.
 */
function printedReset(message: string): number | undefined {
  const [, day, year, time] =
    /again at (?:(\w{3} \d+)\w\w, (\d{4}) )?(\d+:\d\d [AP]M)/.exec(message) ?? [];
  if (!time) return undefined;
  const date = day ? `${day} ${year}` : new Date().toDateString();
  return Date.parse(`${date} ${time}`) / 1000 + 60;
}

/** `loggedReset` is from the thread's latest `token_count`. */
export function readFailure(
  { message: text, codex_error_info: info }: CodexError,
  loggedReset?: number,
): Failure {
  const code = info ?? PRINTED.find(([start]) => start.test(text))?.[1];
  const status = typeof info === "object"
    ? Object.values(info ?? {})[0]?.http_status_code
    : undefined;
  // A response that the API left incomplete has the code `other`, and the API's reason at the end.
  const incomplete = /Incomplete response returned, reason: (\w+)/.exec(text)?.[1];
  const resetsAt = code === "usage_limit_exceeded" ? loggedReset ?? printedReset(text) : undefined;
  return sortFailure({
    text,
    status: status ?? statusIn(text),
    codes: [code, incomplete],
    resetsAt,
  }, CODES);
}

/**
 * Codex tells of another model's answer only in a notice, and logs the call under the model that
 * was asked.
 */
export function modelSwitchIn(notice: string): AgentEvent[] {
  const [, from, to] = /^model rerouted: (\S+) -> (\S+)/.exec(notice) ?? [];
  return to ? [{ type: "model_switch", from, to }] : [];
}
