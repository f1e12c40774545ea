// deno-lint-ignore-file no-explicit-any
import type { AgentEvent, EndEvent } from "../../store/agent_event.ts";
import { type Failure, isOutage } from "../failure.ts";
import { CLOSING, endEvent, failedEnd, initEvent, openCall, OPENING } from "../framing.ts";
import { type CodexError, modelSwitchIn, readFailure, resetOfWindows, statusIn } from "./ending.ts";
import type { RolloutLine } from "./rollouts.ts";
import { finishedCall, ThreadLog } from "./thread_log.ts";

/**
 * What a turn was asked to be.
 * `logged` is false where Codex keeps no log, so that its one total is all we get.
 */
export type Asked = { model: string; skill: string | null; max_steps: number; logged: boolean };

/** Reads what Codex prints for the turn's start and end, and its threads' logs for the rest. */
class Turn {
  #asked: Asked = { model: "", skill: null, max_steps: Infinity, logged: true };
  #logs = new Map<string, ThreadLog>();
  #main: ThreadLog | undefined;
  #denials: EndEvent["denials"] = [];
  /** What cut a subagent short. */
  #outage: Failure | undefined;
  /** The main thread's error. The log's has a code, and may come after the printed one. */
  #error: { printed?: CodexError; logged?: CodexError } = {};
  /** When the usage limit ends, if the log shows one that is used up. */
  #resetsAt: number | undefined;
  #said: { text: string; phase?: string }[] = [];
  /** The typed skill, until its text is seen to reach the model. */
  #dueSkill: string | null = null;
  /** The session's tokens as Codex totals them, and as its log does. */
  #totals: { printed?: number; logged?: number } = {};

  read(line: any): AgentEvent[] {
    switch (line.type) {
      case OPENING:
        this.#asked = line;
        this.#dueSkill = line.skill;
        return [];
      case "thread.started":
        return [initEvent(line.thread_id)];
      case "rollout":
        return this.#rollout(line);
      case "item.completed":
        if (line.item.type === "agent_message") this.#said.push(line.item);
        return line.item.type === "error" ? modelSwitchIn(line.item.message) : [];
      case "error":
        return line.message.startsWith("Reconnecting") ? this.#retry(statusIn(line.message)) : [];
      case "turn.failed":
        this.#error.printed = line.error;
        return this.#failure();
      case "turn.completed":
        return this.#complete(line.usage);
      default:
        return line.type === CLOSING ? this.#close() : [];
    }
  }

  #failure(): EndEvent[] {
    const { printed, logged } = this.#error;
    const own = printed && readFailure(logged ?? printed, this.#resetsAt);
    const failure = own?.resetsAt || own?.lasting ? own : this.#outage ?? own;
    return failure ? [failedEnd(failure, this.#denials)] : [];
  }

  #logOf(id: string, main = false): ThreadLog {
    const onDispatch = (child: string, toolId: string): boolean => {
      if (this.#logOf(child) === this.#main) return false;
      this.#logOf(child).thread = toolId;
      return true;
    };
    const context = { model: this.#asked.model, denials: this.#denials, onDispatch };
    const log = this.#logs.get(id) ?? new ThreadLog(id, main ? null : id, context);
    this.#logs.set(id, log);
    return log;
  }

  #rollout(line: RolloutLine): AgentEvent[] {
    const log = this.#logOf(line.thread, line.main);
    const events = log.read(line);
    const { type, error } = line.payload;
    if (type === "token_count") this.#resetsAt = resetOfWindows(line.payload);
    if (!line.main) {
      // Codex gives a bad request no status, and no kind but this.
      if (error?.message && error.codex_error_info !== "other") {
        this.#outage ??= [readFailure(error, this.#resetsAt)].find(isOutage);
      }
      return events;
    }
    if (error?.message) this.#error.logged = error;
    this.#main = log;
    const { role, content, thread_token_usage: total } = line.payload;
    if (total) this.#totals.logged = total.input_tokens + total.output_tokens;
    if (role === "user" && content[0]?.text?.startsWith(`<skill>\n<name>${this.#dueSkill}<`)) {
      this.#dueSkill = null;
    }
    if (this.#dueSkill !== null && log.finishedCalls > 0) {
      events.push({ type: "fault", cause: `Codex did not load the skill $${this.#dueSkill}` });
      this.#dueSkill = null;
    }
    if (log.finishedCalls >= this.#asked.max_steps && log.isBetweenSteps) {
      events.push({ type: "step_limit" });
    }
    return events;
  }

  #complete(usage: any): AgentEvent[] {
    const { model, logged } = this.#asked;
    if (logged) this.#totals.printed = usage.input_tokens + usage.output_tokens;
    const calls = logged ? [] : [finishedCall(openCall("turn", { thread: null, model }), usage)];
    // A question that was put with a tool, while the work went on, belongs to the answer too.
    const answer = this.#said.filter(({ phase }, index) =>
      phase === "final_answer" || index === this.#said.length - 1
    );
    const text = answer.map((message) => message.text).join("\n\n");
    return [...calls, endEvent("done", text, { denials: this.#denials })];
  }

  /**
   * With no status, the stream broke off. The provider may bill for it, and no log has its tokens.
   */
  #retry(status: number | null): AgentEvent[] {
    const broken = status === null
      ? [openCall("broken", { thread: null, model: this.#asked.model })]
      : [];
    return [...broken, { type: "retry", status }];
  }

  #close(): AgentEvent[] {
    const { printed, logged } = this.#totals;
    // A gateway reported no usage, so there was nothing to log.
    if (printed === 0 && logged === undefined) {
      return [
        finishedCall(openCall("turn", { thread: null, model: this.#asked.model }), {}),
        ...this.#failure(),
      ];
    }
    if (printed !== undefined && logged === undefined) {
      const cause =
        "this version of Codex does not log each call's tokens. Use the one that flowbench pins";
      const call = openCall("turn", { thread: null, model: this.#asked.model });
      return [call, { type: "fault", cause }];
    }
    // Codex leaves when the main thread is done, and a subagent's call that is under way is then in
    // no log.
    const isShort = (log: ThreadLog): boolean =>
      log === this.#main ? (printed ?? 0) > (logged ?? 0) : log.busy;
    const unfinished = [...this.#logs.values()].filter(isShort).map((log) => log.begin());
    return [...unfinished, ...this.#failure()];
  }
}

export function createParser(): (line: string) => AgentEvent[] {
  const turn = new Turn();
  return (line) => turn.read(JSON.parse(line));
}
