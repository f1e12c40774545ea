import type { Tokens } from "../system/tokens.ts";

/**
 * The `apply_patch` text that gives a file this content. The format ends every file with a newline.
 */
export function patchWriting(path: string, content: string): string {
  const lines = content.replace(/\n$/, "").split("\n").map((line) => `+${line}`);
  return ["*** Begin Patch", `*** Add File: ${path}`, ...lines, "*** End Patch", ""].join("\n");
}

export function patchedPaths(patch: string): string[] {
  return [...patch.matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm)].map(
    ([, path]) => path.trim(),
  );
}

/** A CLI's request to its model, as a script sees it. */
export interface ModelRequest {
  session: string;
  /** Set when a subagent is asking. */
  subagent: string | null;
  model: string;
  /** It wants the PO's JSON answer. */
  forPo: boolean;
  /** The text of the conversation's first and last user message, tool results included. */
  first: string;
  last: string;
  /** The whole request, for checks of what did and did not reach the model. */
  body: string;
  headers: Headers;
}

/** What a scripted model does. Each dialect turns it into its CLI's own tool call. */
export type Action =
  | { do: "read"; path: string }
  | { do: "write"; path: string; content: string }
  | { do: "shell"; command: string; background?: boolean }
  | { do: "skill"; name: string }
  | { do: "mcp"; server: string; tool: string; input: object }
  /** `resume` continues the latest subagent, on OpenCode and Codex. */
  | {
    do: "subagent";
    prompt: string;
    role?: string;
    model?: string;
    background?: boolean;
    resume?: boolean;
  }
  | { do: "answer"; value: unknown };

export interface ModelReply {
  text?: string;
  actions?: Action[];
  tokens?: Partial<Tokens>;
  /** Why the model stopped short, if it did. */
  stop?: "refusal" | "max_tokens";
  /** A refusal's policy area, such as `cyber`. For some, Claude Code moves to another model. */
  category?: string;
  /** The model that answers, if it is not the one that was asked. */
  answeredBy?: string;
  /**
   * An HTTP error in place of an answer. With status 200, the Responses API sends it in the stream.
   */
  error?: {
    status: number;
    message: string;
    /** More fields of the body's `error`, such as `code`. */
    fields?: Record<string, unknown>;
    headers?: Record<string, string>;
  };
}

/** The model API that a CLI speaks, for rehearsals and tests. */
export interface Dialect {
  /** Null for a request that is not a model call. */
  decode(request: Request, body: string): ModelRequest | null;
  encode(reply: ModelReply & { tokens: Tokens }, request: ModelRequest): Response;
}

export function uniqueId(prefix: string): string {
  return `${prefix}_${crypto.randomUUID().replaceAll("-", "").slice(0, 24)}`;
}

/** Server-sent events, each named by its `type`. */
export function eventStream(events: object[]): Response {
  const text = events.map((event) =>
    `event: ${(event as { type: string }).type}\ndata: ${JSON.stringify(event)}\n\n`
  );
  return new Response(text.join(""), { headers: { "content-type": "text/event-stream" } });
}

/** For CLIs with no tool for it: the PO's answer as the reply's text. */
export function answerAsText<Reply extends ModelReply>(reply: Reply): Reply {
  const answer = reply.actions?.find((action) => action.do === "answer");
  return answer?.do === "answer"
    ? { ...reply, text: JSON.stringify(answer.value), actions: [] }
    : reply;
}
