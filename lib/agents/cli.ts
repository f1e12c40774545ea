import type { AgentEvent, EndEvent } from "../store/agent_event.ts";
import type { Launch } from "../sandbox/launch.ts";
import type { Redactor } from "../system/secrets.ts";
import type { Agent, Install, Invocation, Meter, Place } from "./agent.ts";
import { commandLine } from "./locate.ts";

/** An agent CLI that is ready to be called: installed, sandboxed and connected to its model. */
export interface Cli {
  agent: Agent;
  install: Install;
  model: string;
  workspace: Place & Pick<Launch, "env" | "sandbox" | "access">;
  redactor: Redactor;
  /** Null if its calls pass unread. */
  meter: Meter | null;
  refreshLogin(): Promise<void>;
  /** Why its way to the model no longer works, where the fault is ours. */
  fault(): string | null;
}

export function launchOf(
  { install, workspace }: Cli,
  { args, env }: Omit<Invocation, "stdin">,
): Launch {
  const { work: cwd, sandbox, access } = workspace;
  return {
    argv: [...commandLine(install), ...args],
    cwd,
    env: { ...workspace.env, ...env },
    sandbox,
    access,
  };
}

/** No events for a line that cannot be read; the ledger counts those from the stored stream. */
export function lenientParser(agent: Agent): (line: string) => AgentEvent[] {
  const parse = agent.createParser();
  return (line) => {
    try {
      return parse(line);
    } catch {
      return [];
    }
  };
}

/**
 * CLIs retry a refused login for minutes.
 * One retry is allowed, since a token may just have been renewed.
 */
export function loginRefused(events: readonly AgentEvent[]): boolean {
  const latest = events.filter((event) => event.type === "retry" || event.type === "call").slice(
    -2,
  );
  return latest.length === 2 &&
    latest.every((event) => event.type === "retry" && [401, 403].includes(event.status ?? 0));
}

export interface ProviderError extends Pick<EndEvent, "lasting" | "resetsAt"> {
  status: number | null;
  text: string;
}

/**
 * The provider's error that ended these events, or that the CLI was still retrying when they ended.
 */
export function providerError(events: readonly AgentEvent[]): ProviderError | null {
  const end = events.findLast((event) => event.type === "end");
  if (end?.type === "end" && end.ending === "provider_error") {
    return {
      status: end.status ?? null,
      text: end.text,
      lasting: end.lasting,
      resetsAt: end.resetsAt,
    };
  }
  if (end?.type === "end" && end.ending !== "interrupted") return null;
  const last = events.findLast((event) =>
    event.type === "retry" || (event.type === "call" && event.thread === null)
  );
  return last?.type === "retry"
    ? { status: last.status, text: "the CLI was still retrying", resetsAt: last.resetsAt }
    : null;
}
