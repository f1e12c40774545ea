// deno-lint-ignore-file no-explicit-any explicit-module-boundary-types
import type { AgentEvent, OwnEnding } from "../../store/agent_event.ts";
import { type Failure, isOutage, type Meaning, sortFailure } from "../failure.ts";

/** Of `TerminalReason` in the Agent SDK's types, those that the worker brings on itself. */
const OWN_REASONS = new Map<string, OwnEnding>([
  ["prompt_too_long", "context_full"],
  ["blocking_limit", "context_full"],
  // The context filled up again right after each compaction.
  ["rapid_refill_breaker", "context_full"],
  // An image, or all of them together, is more than a request can hold.
  ["image_error", "context_full"],
  ["malformed_tool_use_exhausted", "bad_tool_calls"],
]);

/** `SDKAssistantMessageError` in the same types, and a result's `api_error`. */
const CODES: Record<string, Meaning> = {
  authentication_failed: "login",
  oauth_org_not_allowed: "login",
  cloud_credential_error: "login",
  account_on_hold: "refused",
  verification_required: "refused",
  // With a reset time, it is waited out before any code is looked at.
  usage_limit_reached: "refused",
};

/** A subagent's error has no fields. Its summary ends in `(error type rate_limit, HTTP 429, …)`. */
const SUBAGENT_ERROR = /\(error type (\w+)(?:, HTTP (\d{3}))?[^()]*\)$/;

/** Follows a turn's lines, to say why each of its results came. */
export class EndingReader {
  /** The type of the error that the main thread's last message stands for. */
  #errorType: string | undefined;
  /** By that message, the call for a summary failed, which left the context full. */
  #compactionFailed = false;
  /** When the usage limit that is in force ends. */
  #resetsAt: number | undefined;
  /** What spoils the turn even if the main thread goes on to an answer. */
  #outage: Failure | undefined;

  /** Takes note of a line, and gives the events that only it knows of. */
  read(line: any): AgentEvent[] {
    if (line.type === "rate_limit_event") this.#noteLimit(line.rate_limit_info);
    if (line.type === "assistant" && !line.parent_tool_use_id) {
      this.#errorType = line.error;
      this.#compactionFailed = line.api_error_params?.context_full === "compaction_failed";
    }
    if (line.type !== "system") return [];
    if (line.subtype === "task_notification" && line.status === "failed") this.#noteSubagent(line);
    if (line.subtype === "api_retry") return [this.#retry(line)];
    if (!line.original_model || !line.fallback_model) return [];
    return [{ type: "model_switch", from: line.original_model, to: line.fallback_model }];
  }

  endingOf(result: any): Failure {
    const own = this.#mainThreadEnding(result);
    // A usage limit or a dead account tells more than an outage that came before it.
    return own.resetsAt || own.lasting ? own : this.#outage ?? own;
  }

  #mainThreadEnding(result: any): Failure {
    const text = String(result.result ?? result.errors?.join("\n") ?? "");
    const status = result.api_error_status ?? null;
    const own = result.stop_reason === "refusal"
      ? "refusal"
      : OWN_REASONS.get(result.terminal_reason);
    // An outage or a limit that stops the call for a summary is no fault of the worker's.
    const noSummary = own === "context_full" &&
      (this.#compactionFailed || this.#resetsAt !== undefined);
    if (noSummary) return sortFailure({ text, codes: [], resetsAt: this.#resetsAt });
    if (own) return { ending: own, text, status };
    if (result.subtype === "error_max_turns") return { ending: "max_steps", text };
    if (result.subtype === "error_max_budget_usd") return { ending: "budget", text };
    if (result.subtype === "error_during_execution") return { ending: "interrupted", text };
    if (result.subtype !== "success") return { ending: "error", text };
    // A provider's error comes as a "success".
    if (!result.is_error) return { ending: "done", text };
    const codes = [result.api_error_code, result.api_error, this.#errorType];
    return sortFailure({ text, status, codes, resetsAt: this.#resetsAt }, CODES);
  }

  #noteLimit({ status, isUsingOverage, resetsAt, overageResetsAt }: any): void {
    // With extra usage switched on, calls go through although the plan's limit is reached.
    const inForce = status === "rejected" && !isUsingOverage;
    this.#resetsAt = inForce ? resetsAt ?? overageResetsAt : undefined;
  }

  #retry({ error_status: status = null, usage_limit: limit }: any): AgentEvent {
    const resetsAt = limit?.resets_at;
    if (resetsAt) {
      this.#outage = sortFailure({
        text: "a usage limit was reached",
        status,
        codes: [],
        resetsAt,
      });
    }
    return { type: "retry", status, resetsAt };
  }

  #noteSubagent({ summary: text }: any): void {
    if (!/due to an API error/.test(text)) return;
    const [, type, http] = SUBAGENT_ERROR.exec(text) ?? [];
    // A refusal and a full context both have this type.
    if (type === "invalid_request") return;
    const failure = sortFailure({
      text,
      status: Number(http) || null,
      codes: [type],
      resetsAt: this.#resetsAt,
    }, CODES);
    if (isOutage(failure)) this.#outage ??= failure;
  }
}
