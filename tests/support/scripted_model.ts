import { claudeDialect } from "../../lib/agents/claude/dialect.ts";
import type { Action, Dialect, ModelReply, ModelRequest } from "../../lib/agents/dialect.ts";
import {
  type Exchange,
  type ModelServer,
  startModelServer,
} from "../../lib/run/rehearsal/model_server.ts";

type Step = ModelReply | ((request: ModelRequest) => ModelReply | Promise<ModelReply>);

/**
 * Each session and each subagent goes through its list from the start.
 * The PO's list is shared; after it, all is done.
 */
export interface Cast {
  worker: Step[];
  subagent?: Step[];
  po?: Step[];
  /** Asked first; undefined leaves the call to the lists. */
  intercept?(request: ModelRequest): ModelReply | undefined | Promise<ModelReply | undefined>;
  dialect?: Dialect;
}

export function scriptedModel(cast: Cast): Promise<ModelServer> {
  const positions = new Map<string, number>();
  return startModelServer(cast.dialect ?? claudeDialect, async (request) => {
    const intercepted = await cast.intercept?.(request);
    if (intercepted) return intercepted;
    const thread = request.forPo ? "po" : `${request.session} ${request.subagent}`;
    const position = positions.get(thread) ?? 0;
    positions.set(thread, position + 1);
    const list = request.forPo ? cast.po : request.subagent ? cast.subagent : cast.worker;
    const step = list?.[position] ?? (request.forPo ? po("done") : say("Done."));
    return typeof step === "function" ? await step(request) : step;
  });
}

export function say(text: string): ModelReply {
  return { text };
}

export function act(...actions: Action[]): ModelReply {
  return { actions };
}

export function shell(command: string): ModelReply {
  return act({ do: "shell", command });
}

export function write(path: string, content: string): ModelReply {
  return act({ do: "write", path, content });
}

export function po(
  kind: string,
  reply = "",
  facts: { id: string; asked: boolean }[] = [],
): ModelReply {
  return act({ do: "answer", value: { kind, reply, facts } });
}

/** A call that is never answered. */
export function hang(): Promise<ModelReply> {
  return new Promise(() => {});
}

/**
 * USD per million input, output, cache read, five-minute write and one-hour write.
 * Kept apart from the product's table.
 */
const RATES: Record<string, number[]> = {
  "claude-sonnet-5-5": [2, 10, 0.1, 2.5, 4],
  "claude-sonnet-5-5 on 2.1.294": [2, 10, 0.2, 2.5, 4],
  "claude-fable-5-1": [10, 50, 0.25, 12.5, 20],
  "claude-fable-5-2": [8, 40, 0.2, 10, 16],
  "gpt-6.1-sol": [2, 10, 0.1, 2.5, 2.5],
  "claude-sonnet-5.5": [2, 10, 0.1, 2.5, 4],
  "gemini-3.1-pro-preview": [2, 12, 0.2, 2, 2],
  "gpt-5.5": [5, 30, 0.5, 5, 5],
};

/** What the CLI charges for these calls. */
export function served(exchanges: Exchange[], version = ""): number {
  return exchanges.reduce((usd, { request: { model }, reply: { tokens } }) => {
    const rates = RATES[`${model} on ${version}`] ?? RATES[model];
    const counts = [
      tokens.input,
      tokens.output,
      tokens.cache_read,
      tokens.cache_write,
      tokens.cache_write_1h,
    ];
    return usd + counts.reduce((sum, count, kind) => sum + count * rates[kind], 0) / 1e6;
  }, 0);
}

export function assertDollars(actual: number, expected: number, label = ""): void {
  if (typeof actual !== "number" || !(Math.abs(actual - expected) < 1e-6)) {
    throw new Error(`${label} $${actual} is not $${expected}`);
  }
}

/**
 * An error that ends a call, with the body's other fields and the headers as the provider sends
 * them.
 */
export function failure(
  status: number,
  message: string,
  more: Partial<ModelReply["error"]> = {},
): ModelReply {
  return { error: { status, message, ...more } };
}

/** Claude Code heeds a plan's limits only with a plan's kind of login. */
export const ON_A_PLAN = {
  ANTHROPIC_API_KEY: "",
  CLAUDE_CODE_OAUTH_TOKEN: "dummy-plan-token-7c41d2",
};

/** A plan's usage limit, as both Anthropic and OpenAI send it. `resetsAt` is in Unix seconds. */
export function usageLimit(resetsAt: number): ModelReply {
  return failure(429, "The usage limit has been reached", {
    fields: { type: "usage_limit_reached", resets_at: resetsAt },
    headers: {
      "retry-after": String(Math.max(1, Math.ceil(resetsAt - Date.now() / 1000))),
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-reset": String(resetsAt),
      "anthropic-ratelimit-unified-representative-claim": "five_hour",
      "x-codex-primary-used-percent": "100",
      "x-codex-primary-window-minutes": "300",
      "x-codex-primary-reset-at": String(resetsAt),
    },
  });
}

/**
 * An `intercept`: from the first request that `startsAt` picks, it refuses all for `seconds`, once.
 */
export function limitFrom(
  startsAt: (request: ModelRequest) => unknown,
  seconds = 3,
): Cast["intercept"] {
  let resetsAt: number | undefined;
  return (request) => {
    if (resetsAt === undefined && startsAt(request)) {
      resetsAt = Math.ceil(Date.now() / 1000 + seconds);
    }
    return resetsAt !== undefined && Date.now() / 1000 < resetsAt
      ? usageLimit(resetsAt)
      : undefined;
  };
}
