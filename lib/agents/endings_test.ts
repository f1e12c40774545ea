import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { agentNamed } from "./registry.ts";

const RESET = 1_900_000_000;
const CLOSING = { type: "flowbench.exit", code: 1, stopped: false };

/**
 * How a turn with these lines ended: `context_full`, `refused`, `until <time>`, `provider_error`…
 */
function verdictOn(agent: string, lines: object[]): string {
  const events = lines.map((line) => JSON.stringify(line)).flatMap(
    agentNamed(agent).createParser(),
  );
  const end = events.findLast(({ type }) => type === "end");
  return end.resetsAt ? `until ${end.resetsAt}` : end.lasting ?? end.ending;
}

function check(agent: string, cases: [name: string, lines: object[], verdict: string][]): void {
  for (const [name, lines, verdict] of cases) {
    it(name, () => assert.equal(verdictOn(agent, lines), verdict));
  }
}

describe("Claude Code's endings", () => {
  const failed = (fields) => ({
    type: "result",
    subtype: "success",
    is_error: true,
    result: "…",
    ...fields,
  });
  const done = failed({ is_error: false, terminal_reason: "completed" });
  const typed = (error) => ({
    type: "assistant",
    error,
    message: { model: "<synthetic>", content: [] },
  });
  const limit = (fields) => ({
    type: "rate_limit_event",
    rate_limit_info: { status: "rejected", resetsAt: RESET, ...fields },
  });
  const subagent = (details, message = "…") => ({
    type: "system",
    subtype: "task_notification",
    status: "failed",
    summary: `Agent terminated early due to an API error: ${message} (error type ${details})`,
  });
  const noSummary = {
    ...typed("invalid_request"),
    api_error_params: { context_full: "compaction_failed" },
  };
  const tooMany = failed({ api_error_status: 429 });
  const cap = "You have reached your specified workspace API usage limits.";
  const waiting = {
    type: "system",
    subtype: "api_retry",
    error_status: 429,
    usage_limit: { resets_at: RESET },
  };
  check("claude", [
    ["a context that is full", [failed({ terminal_reason: "blocking_limit" })], "context_full"],
    [
      "a context that fills again at once",
      [failed({ terminal_reason: "rapid_refill_breaker" })],
      "context_full",
    ],
    ["a request that is too large", [failed({ terminal_reason: "image_error" })], "context_full"],
    [
      "broken tool calls",
      [failed({ terminal_reason: "malformed_tool_use_exhausted" })],
      "bad_tool_calls",
    ],
    [
      "an answer that speaks of errors",
      [{ ...done, result: `Prompt is too long. ${cap}` }],
      "done",
    ],
    [
      "an outage that speaks of billing",
      [{ ...tooMany, result: "See the billing page" }],
      "provider_error",
    ],
    [
      "a tier's spend cap",
      [{ ...tooMany, api_error_code: "enforced_spend_limit_reached" }],
      "refused",
    ],
    ["no credit", [typed("billing_error"), failed({ api_error_status: 400 })], "refused"],
    ["no login", [typed("authentication_failed"), failed({})], "login"],
    ["a limit", [limit({}), tooMany], `until ${RESET}`],
    ["a limit with no end", [
      limit({ resetsAt: undefined }),
      failed({ api_error: "usage_limit_reached" }),
    ], "refused"],
    [
      "a limit that is only near",
      [limit({ status: "allowed_warning" }), tooMany],
      "provider_error",
    ],
    [
      "a limit that extra usage covers",
      [limit({ isUsingOverage: true }), tooMany],
      "provider_error",
    ],
    [
      "a limit that stops a compaction",
      [limit({}), failed({ terminal_reason: "prompt_too_long" })],
      `until ${RESET}`,
    ],
    [
      "an outage that stops a compaction",
      [noSummary, failed({ terminal_reason: "prompt_too_long" })],
      "provider_error",
    ],
    [
      "a limit that the CLI sits out",
      [waiting, failed({ subtype: "error_during_execution" })],
      `until ${RESET}`,
    ],
    ["a subagent's refusal", [subagent("invalid_request"), done], "done"],
    ["a subagent's long reply", [subagent("max_output_tokens"), done], "done"],
    ["a subagent's outage", [subagent("overloaded, HTTP 529"), done], "provider_error"],
    ["a subagent's spend cap", [subagent("unknown, HTTP 400", cap), done], "refused"],
    ["a subagent's limit", [limit({}), subagent("rate_limit, HTTP 429"), done], `until ${RESET}`],
  ]);
});

describe("Codex's endings", () => {
  const logged = (payload, main = true) => ({
    type: "rollout",
    thread: `${main}`,
    main,
    kind: "event_msg",
    payload,
  });
  const error = (code, main = true, message = "…") =>
    logged({ type: "task_complete", error: { message, codex_error_info: code } }, main);
  const printed = (message = "…") => ({ type: "turn.failed", error: { message } });
  const completed = { type: "turn.completed", usage: { input_tokens: 0, output_tokens: 0 } };
  const counted = logged({ thread_token_usage: completed.usage });
  const windows = logged({
    type: "token_count",
    rate_limits: {
      primary: { used_percent: 100, resets_at: RESET },
      secondary: { used_percent: 40, resets_at: 2e9 },
    },
  });
  const filtered =
    "stream disconnected before completion: Incomplete response returned, reason: content_filter";
  const hit = "You’ve hit your usage limit. Try again at";
  check("codex", [
    [
      "a code that is logged late",
      [printed(), error("context_window_exceeded"), CLOSING],
      "context_full",
    ],
    ["a filtered response", [error("other", true, filtered), printed(filtered)], "refusal"],
    ["a spend cap", [error("project_spend_limit_exceeded"), printed()], "refused"],
    ["a quota", [error("usage_limit_exceeded"), printed()], "refused"],
    ["a limit", [windows, error("usage_limit_exceeded"), printed()], `until ${RESET}`],
    ["an outage", [windows, error({ http_connection_failed: {} }), printed()], "provider_error"],
    ["a subagent's refusal", [error("cyber_policy", false), counted, completed, CLOSING], "done"],
    [
      "a subagent's limit",
      [windows, error("usage_limit_exceeded", false), CLOSING],
      `until ${RESET}`,
    ],
    [
      "the PO's quota",
      [printed("Quota exceeded. Check your plan and billing details.")],
      "refused",
    ],
    [
      "the PO's limit",
      [printed(`${hit} Jan 2nd, 2031 9:31 PM.`)],
      `until ${+new Date(2031, 0, 2, 21, 32) / 1000}`,
    ],
    [
      "the PO's limit today",
      [printed(`${hit} 12:05 AM.`)],
      `until ${new Date().setHours(0, 6, 0, 0) / 1000}`,
    ],
  ]);
});

describe("OpenCode's endings", () => {
  const error = (name, data = {}, type = "observed.error") => ({ type, error: { name, data } });
  const api = (statusCode, body) =>
    error("APIError", { statusCode, responseBody: JSON.stringify({ error: body }) });
  const retry = (seconds) => ({
    type: "observed.retry",
    next: RESET * 1000,
    now: (RESET - seconds) * 1000,
  });
  const idle = { type: "observed.idle" };
  check("opencode", [
    ["a reply that is too long", [error("MessageOutputLengthError"), CLOSING], "reply_too_long"],
    [
      "an outage while it compacts",
      [error("ContextOverflowError"), api(500, {}), CLOSING],
      "provider_error",
    ],
    ["a quota", [api(429, { type: "insufficient_quota" }), CLOSING], "refused"],
    ["a spend cap", [
      api(429, { details: { error_code: "enforced_spend_limit_reached" } }),
      CLOSING,
    ], "refused"],
    [
      "a plan's limit",
      [api(429, { type: "usage_limit_reached", resets_at: RESET }), CLOSING],
      `until ${RESET}`,
    ],
    ["a long pause that the provider asks for", [retry(3600), CLOSING], `until ${RESET}`],
    ["a short one", [retry(30), idle], "done"],
    [
      "a subagent's refusal",
      [error("ContentFilterError", {}, "observed.subagent_error"), idle],
      "done",
    ],
  ]);
});

describe("a command's endings", () => {
  const error = (fields) => [{ type: "error", message: "…", ...fields }, CLOSING];
  check("command", [
    ["its own", error({ reason: "context_full" }), "context_full"],
    ["a limit", error({ status: 429, resets_at: RESET }), `until ${RESET}`],
    ["an outage", error({ status: 500 }), "provider_error"],
  ]);
});
