// deno-lint-ignore-file no-explicit-any explicit-module-boundary-types
import { parseLine } from "../../system/lines.ts";
import { type Failure, type Meaning, sortFailure } from "../failure.ts";

/** The names of the errors that OpenCode gives a message. */
const NAMES: Record<string, Meaning> = {
  ContextOverflowError: "context_full",
  ContentFilterError: "refusal",
  MessageOutputLengthError: "reply_too_long",
  ProviderAuthError: "login",
};

/**
 * OpenCode's own pauses are shorter.
 * A longer one is the provider's `retry-after`, which it obeys however long.
 */
const LONGEST_RETRY_SECONDS = 60;

/** The end of a usage limit, if a retry waits for one. */
export function resetOfRetry({ next, now }: any): number | undefined {
  return next - now > LONGEST_RETRY_SECONDS * 1000 ? next / 1000 : undefined;
}

/** Anthropic's plans give the time in a header, and OpenAI's in the body. */
function resetOfResponse(headers: Record<string, string>, error: any): number | undefined {
  const rejected = headers["anthropic-ratelimit-unified-status"] === "rejected";
  return Number(rejected ? headers["anthropic-ratelimit-unified-reset"] : error?.resets_at) ||
    undefined;
}

export function readFailure({ name, data }: any): Failure {
  const text = String(data?.message ?? name);
  // These two come as an `UnknownError`.
  if (/api key is missing/i.test(text)) return { ending: "provider_error", text, status: 401 };
  if (/model not found/i.test(text)) return { ending: "provider_error", text, status: 404 };
  if (name !== "APIError" && !Object.hasOwn(NAMES, name)) return { ending: "error", text };
  const error = parseLine(data?.responseBody ?? "")?.error;
  const codes = [name, error?.details?.error_code, error?.code, error?.type];
  const resetsAt = resetOfResponse(data?.responseHeaders ?? {}, error);
  return sortFailure({ text, status: data?.statusCode, codes, resetsAt }, NAMES);
}
