import { z } from "zod";
import { billingName } from "../../bench/prices.ts";
import { type AgentEvent, type EndEvent, OWN_ENDINGS } from "../../store/agent_event.ts";
import { tokens } from "../../system/tokens.ts";
import { parseLine } from "../../system/lines.ts";
import { TextTail } from "../../system/output_limit.ts";
import { REPLAYED } from "../as_text.ts";
import { sortFailure } from "../failure.ts";
import {
  CLOSING,
  type Closing,
  endEvent,
  failedEnd,
  initEvent,
  openCall,
  OPENING,
} from "../framing.ts";

/** No price table has it, so a turn without counts costs null and not 0. */
const UNREPORTED = "(unreported)";

/** Of a longer message, only the end is kept in memory. The stream has it all. */
const MESSAGE_CHARACTERS = 1_000_000;

export type Asked = { model: string; session: string; max_steps: number };

/** In Unix seconds. A time in milliseconds is far beyond it. */
const LATEST_TIME = 1e11;

const count = z.int().min(0).optional();
const counts = {
  input: count,
  output: count,
  cache_read: count,
  cache_write: count,
  cache_write_1h: count,
};
const subagent = z.string().min(1).optional();

/** Strict, since a misspelt count would otherwise be billed as nothing. */
const SCHEMAS = {
  usage: z.strictObject({
    ...counts,
    model: z.string().optional(),
    usd: z.number().min(0).optional(),
    subagent,
  }),
  tool: z.strictObject({
    kind: z.enum(["edit", "read", "shell", "skill", "other"]),
    target: z.string(),
    subagent,
  }),
  session: z.strictObject({ id: z.string().min(1) }),
  error: z.strictObject({
    message: z.string(),
    status: z.int().optional(),
    reason: z.enum(OWN_ENDINGS).optional(),
    resets_at: z.number().positive().max(LATEST_TIME).optional(),
  }),
};
type Report<Type extends keyof typeof SCHEMAS> = z.infer<typeof SCHEMAS[Type]>;

interface Line {
  type: string;
  // deno-lint-ignore no-explicit-any
  fields: any;
  /** Null unless the type is a report's. */
  report: z.ZodSafeParseResult<unknown> | null;
}

/** A null is as good as no value, and a type may be in any letter case if all else fits. */
function readLine(text: string): Line {
  const { type, ...given } = Object(parseLine(text));
  const fields = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
  const lowered = String(type).toLowerCase();
  if (!Object.hasOwn(SCHEMAS, lowered)) return { type, fields, report: null };
  const report = SCHEMAS[lowered as keyof typeof SCHEMAS].safeParse(fields);
  if (report.success || lowered === type) return { type: lowered, fields, report };
  return { type, fields, report: null };
}

function errorEnd(
  { message: text, status, reason, resets_at: resetsAt }: Report<"error">,
): EndEvent {
  return reason
    ? endEvent(reason, text)
    : failedEnd(sortFailure({ text, status, codes: [], resetsAt }));
}

class Turn {
  #asked: Asked = { model: UNREPORTED, session: REPLAYED, max_steps: Infinity };
  #said = new TextTail(MESSAGE_CHARACTERS);
  #roles = new Set<string>();
  #lastCalls = new Map<string | undefined, string>();
  #ids = 0;
  #steps = 0;
  #failure: EndEvent | undefined;

  read(text: string): AgentEvent[] {
    // Most lines are prose, and failing to parse one is slow.
    if (!text.includes("{")) return this.#say(text);
    // Text that ends with no line break runs into the next report.
    // A report that the text only quotes has a space or a quote mark before it.
    const [, said, glued] = /^(.*?[^\s'"`])(\{\s*"type":\s*"usage".*)$/.exec(text) ?? [];
    const usage = glued ? readLine(glued) : null;
    if (usage?.report?.success) return [...this.read(said), ...this.#usage(usage.fields)];
    const { type, fields, report } = readLine(text);
    if (type === OPENING) {
      this.#asked = fields;
      return this.#session({ id: fields.session });
    }
    if (type === CLOSING) return this.#close(fields);
    // An error of another shape is one that the message quotes.
    if (report === null || (type === "error" && !report.success)) return this.#say(text);
    if (!report.success) {
      const [{ path, message }] = report.error.issues;
      const problem = [...path, message].join(": ");
      const cause = `the command printed a bad "${type}" line (${problem}). See docs/agents.md`;
      return [{ type: "fault", cause }];
    }
    if (type === "usage") return this.#usage(fields);
    if (type === "tool") return this.#tool(fields);
    if (type === "session") return this.#session(fields);
    this.#failure = errorEnd(fields);
    return [];
  }

  #nextId(kind: string): string {
    this.#ids++;
    return `${kind}-${this.#ids}`;
  }

  #say(text: string): AgentEvent[] {
    this.#said.add([text]);
    return [];
  }

  #session({ id }: Report<"session">): AgentEvent[] {
    return [initEvent(id)];
  }

  /** A subagent's first line stands for the call that started it. */
  #dispatch(role: string | undefined): AgentEvent[] {
    if (role === undefined || this.#roles.has(role)) return [];
    this.#roles.add(role);
    const call = this.#lastCalls.get(undefined) ?? "";
    return [{
      type: "tool",
      id: role,
      call,
      thread: null,
      name: "subagent",
      kind: "subagent",
      target: role,
      input: {},
    }];
  }

  #usage({ model = this.#asked.model, usd, subagent, ...given }: Report<"usage">): AgentEvent[] {
    const id = this.#nextId("call");
    const used = tokens(given);
    const name = Object.keys(given).length > 0 ? billingName(model, used) : UNREPORTED;
    const events = this.#dispatch(subagent);
    this.#lastCalls.set(subagent, id);
    events.push({
      type: "call",
      id,
      thread: subagent ?? null,
      model: name,
      tokens: used,
      final: true,
      usd,
    });
    if (subagent) return events;
    this.#steps++;
    return this.#steps > this.#asked.max_steps ? [...events, { type: "step_limit" }] : events;
  }

  #tool({ kind, target, subagent }: Report<"tool">): AgentEvent[] {
    const id = this.#nextId("tool");
    const call = this.#lastCalls.get(subagent) ?? "";
    return [
      ...this.#dispatch(subagent),
      { type: "tool", id, call, thread: subagent ?? null, name: kind, kind, target, input: {} },
      { type: "tool_result", id, ok: true, text: "" },
    ];
  }

  #close({ code, stopped }: Closing): AgentEvent[] {
    const text = this.#said.text.trim();
    const unreported = { ...openCall("turn", { thread: null, model: UNREPORTED }), final: true };
    const end = code === 0 && !stopped ? endEvent("done", text) : this.#failure;
    return [
      ...this.#lastCalls.size > 0 ? [] : [unreported],
      { type: "text", thread: null, text },
      ...end ? [end] : [],
    ];
  }
}

export function createParser(): (line: string) => AgentEvent[] {
  const turn = new Turn();
  return (line) => turn.read(line);
}
