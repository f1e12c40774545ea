import { billingName, canonicalModel, LIST_PRICES, ratesFor } from "../../bench/prices.ts";
import type { CallPart, CallReply, CallRequest } from "../../sandbox/proxy/call_part.ts";
import type { AgentEvent, CallEvent, Ending, Thread } from "../../store/agent_event.ts";
import { hashValue } from "../../system/hash.ts";
import { tokens, totalTokens } from "../../system/tokens.ts";
import {
  type Failure,
  isOutage,
  LONGEST_RETRY_SECONDS,
  readErrorResponse,
  sortFailure,
} from "../failure.ts";
import { CLOSING, type Closing, failedEnd, initEvent, openCall, OPENING } from "../framing.ts";
import type { ClientLine } from "./client.ts";
import { ASIDE, Threads } from "./threads.ts";
import { type ToolProfile, Tools } from "./tools.ts";

/** What a turn was asked to be. `model` is set where the agent may be using another. */
export type Asked = { model: string | null; max_steps: number; servers: string[]; po: boolean };

type Line = ClientLine | CallPart | Closing & { type: typeof CLOSING };

const AUTH_REQUIRED = -32000;

const ENDINGS: Record<string, Ending> = {
  end_turn: "done",
  cancelled: "interrupted",
  max_turn_requests: "max_steps",
  max_tokens: "context_full",
  refusal: "refusal",
};

/** Why a call failed, if it did. */
function failureOf({ call, error }: CallReply): Failure | undefined {
  if (!error && !call.cut_off && (call.status ?? 0) < 300) return undefined;
  const { headers, body } = error ?? { headers: {}, body: "the reply broke off" };
  const report = readErrorResponse(headers, body);
  const wait = parseFloat(headers["retry-after"] ?? /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1]);
  const isLimit = call.status === 429 && wait > LONGEST_RETRY_SECONDS;
  const resetsAt = report.resetsAt ?? (isLimit ? Date.parse(call.at) / 1000 + wait : undefined);
  return sortFailure({
    ...report,
    resetsAt,
    status: (call.status ?? 0) < 300 ? null : call.status,
  });
}

class Turn {
  #threads: Threads;
  #tools: Tools;
  #session = "";
  /** The calls that are under way. */
  #open = new Map<number, Omit<CallEvent, "type" | "tokens" | "final">>();
  /** The main conversation's first request, and its latest model. */
  #first: CallRequest | undefined;
  #model: string | undefined;
  #steps = 0;
  #lastCall = "";
  /** The main conversation's replies that asked for no tool. Background work can lead to several. */
  #answers: string[] = [];
  /** For each conversation whose latest call failed, why. */
  #failures = new Map<Thread, Failure>();
  #hasEnded = false;

  constructor(private asked: Asked, profile: ToolProfile | undefined) {
    this.#threads = new Threads(asked.po);
    this.#tools = new Tools(profile, asked.servers);
  }

  read(line: Line): AgentEvent[] {
    switch (line.type) {
      case "acp.session":
        this.#session = line.id;
        return [];
      case "meter.request":
        return this.#request(line);
      case "meter.reply":
        return this.#reply(line);
      case "acp.tool":
        return [...this.#results(this.#tools.shown(line.tool)), ...this.#stepLimit()];
      case "acp.answer":
        return this.#answer(line);
      case "acp.error":
        return this.#error(line);
      case "acp.fault":
        return [{ type: "fault", cause: line.cause }];
      case CLOSING:
        return this.#close();
      default:
        return [];
    }
  }

  #request(request: CallRequest): AgentEvent[] {
    const results = this.#results(
      request.results.flatMap((result) => this.#tools.answered(result)),
    );
    const thread = this.#hasEnded ? ASIDE : this.#threads.of(request);
    const call = { id: String(request.id), model: request.asked ?? "" };
    this.#open.set(
      request.id,
      thread === ASIDE ? { ...call, thread: null, aside: true } : { ...call, thread },
    );
    if (thread !== null) return results;
    this.#first ??= request;
    return [...results, ...this.#stepLimit()];
  }

  /** No agent says whether a server connected, but then the model is offered its tools. */
  #begin({ offered, asked }: CallRequest): AgentEvent[] {
    const connected = offered.map((name) => this.#tools.serverOf(name));
    const servers = this.asked.servers
      .map((name) => [name, connected.includes(name) ? "connected" : "it offers no tool"]);
    const init = initEvent(this.#session, {
      model: asked ?? undefined,
      servers: Object.fromEntries(servers),
    });
    const wanted = this.asked.model;
    if (wanted === null || canonicalModel(wanted) === canonicalModel(asked ?? wanted)) {
      return [init];
    }
    const cause =
      `the agent asks for ${asked}, and not for ${wanted}. Name the model in its "command"`;
    return [init, { type: "fault", cause }];
  }

  #reply(reply: CallReply): AgentEvent[] {
    const { call: { id, model: answered, tokens: used, extras, cut_off }, text } = reply;
    const call = this.#open.get(id);
    this.#open.delete(id);
    if (!call) return [];
    const { thread, aside } = call;
    const failure = failureOf(reply);
    const counted = used ?? tokens();
    // An alias has no price, and a gateway may answer under a name of its own.
    const model = answered && ratesFor(LIST_PRICES, answered) ? answered : call.model;
    const event: CallEvent = {
      ...call,
      type: "call",
      model: billingName(model, counted),
      tokens: counted,
      extras,
      final: !cut_off,
    };
    const billed = failure && !cut_off && totalTokens(counted) === 0 ? [] : [event];
    if (aside) return billed;
    if (failure) {
      this.#failures.set(thread, failure);
      // A broken stream may be our own doing, as when the turn is cancelled.
      const { status = null, resetsAt } = failure;
      return reply.error && failure.ending === "provider_error"
        ? [...billed, { type: "retry", status, resetsAt }]
        : billed;
    }
    this.#failures.delete(thread);
    const switched = thread === null ? this.#switchTo(model) : [];
    const tools = reply.tools.flatMap((tool) => this.#tools.ask(tool, { call: call.id, thread }));
    this.#threads.due.push(...tools.filter(({ kind }) => kind === "subagent").map(({ id }) => id));
    // A session in which no model has answered may not have been saved, so it is not resumed.
    const begun = thread === null && this.#steps === 0 ? this.#begin(this.#first!) : [];
    if (thread === null) {
      this.#steps++;
      this.#lastCall = call.id;
      this.#threads.isAnswered = reply.tools.length === 0;
      if (this.#threads.isAnswered && text.trim()) this.#answers.push(text.trim());
    }
    return [
      ...begun,
      ...switched,
      event,
      ...text ? [{ type: "text" as const, thread, text }] : [],
      ...tools,
    ];
  }

  #switchTo(to: string): AgentEvent[] {
    const asked = this.#first!.asked ?? "";
    const from = this.#model ?? (ratesFor(LIST_PRICES, asked) ? asked : to);
    this.#model = to;
    // A variant, such as one for custom tools, costs the same and answers under its model's name.
    const isSame = canonicalModel(from).startsWith(canonicalModel(to)) &&
      hashValue(ratesFor(LIST_PRICES, from)) === hashValue(ratesFor(LIST_PRICES, to));
    return isSame ? [] : [{ type: "model_switch", from, to }];
  }

  /** A subagent that could not be started is no longer due. */
  #results(events: AgentEvent[]): AgentEvent[] {
    const { due } = this.#threads;
    for (const event of events) {
      const hasFailed = event.type === "tool_result" && !event.ok && due.includes(event.id);
      if (hasFailed) due.splice(due.indexOf(event.id), 1);
    }
    return events;
  }

  #stepLimit(): AgentEvent[] {
    const isBetweenSteps = !this.#threads.isAnswered && this.#tools.haveEnded(this.#lastCall);
    return isBetweenSteps && this.#steps >= this.asked.max_steps ? [{ type: "step_limit" }] : [];
  }

  #answer({ stop, said }: ClientLine & { type: "acp.answer" }): AgentEvent[] {
    const ending = ENDINGS[stop] ?? "error";
    const text = said.at(-1)!;
    if (ending === "done" && !this.#first) {
      const cause = `no call to a model passed the meter, so the cost is unknown. The agent said: ${
        text.slice(0, 500)
      }`;
      return [{ type: "fault", cause }];
    }
    // The agent's text is mixed with its notices and its subagents' words. The meter's has replies
    // that the user never sees, such as a summary.
    const answers = this.#answers.filter((answer) => said.join("").includes(answer));
    return this.#end({ ending, text: answers.join("\n\n") || text });
  }

  /** Before its first call, an agent talks with its provider about its login and its models. */
  #error({ code, text }: ClientLine & { type: "acp.error" }): AgentEvent[] {
    if (code === AUTH_REQUIRED) return this.#end({ ending: "provider_error", text, status: 401 });
    return this.#end({ ending: this.#first ? "error" : "provider_error", text });
  }

  /** An agent may report a normal end after a provider's error, or go on without a subagent. */
  #end(reported: Failure): AgentEvent[] {
    this.#hasEnded = true;
    const wasCut = ["interrupted", "max_steps"].includes(reported.ending);
    const failures = [...this.#failures].filter(([, { status, resetsAt }]) =>
      !wasCut || status || resetsAt
    );
    const own = failures.find(([thread]) => thread === null)?.[1];
    const outages = failures.map(([, failure]) => failure).filter(isOutage);
    // A usage limit or a dead account tells more than any other outage.
    const failure = outages.find(({ resetsAt, lasting }) => resetsAt || lasting) ?? outages[0] ??
      own;
    return [failedEnd(failure ?? reported, this.#tools.denials)];
  }

  #close(): AgentEvent[] {
    const unfinished = [...this.#open.values()].map((call) => ({
      ...openCall(call.id, call),
      ...call,
    }));
    const hasFailed = [...this.#failures.values()].some(({ status }) => status);
    const end = !this.#hasEnded && hasFailed ? this.#end({ ending: "interrupted", text: "" }) : [];
    return [...unfinished, ...this.#tools.unshown(), ...end];
  }
}

export function createParser(profile?: ToolProfile): (line: string) => AgentEvent[] {
  let turn: Turn | undefined;
  return (text) => {
    const line = JSON.parse(text);
    if (line.type === OPENING) turn = new Turn(line, profile);
    return turn!.read(line);
  };
}
