import { agentNamed } from "../../lib/agents/registry.ts";
import type { ModelServer } from "../../lib/run/rehearsal/model_server.ts";

/** The text of each tool call that failed in a run's first turn. */
export function failedCalls(run: string, host = "claude"): string[] {
  const lines = Deno.readTextFileSync(`${run}/turn-01.stream.jsonl`).trimEnd().split("\n");
  const parse = agentNamed(host).createParser();
  return lines.flatMap((line) => parse(line))
    .flatMap((event) => event.type === "tool_result" && !event.ok ? [event.text] : []);
}

/** What the worker and its subagents sent to the model, in order. */
export function workerRequests(model: ModelServer): string[] {
  return model.exchanges.filter(({ request }) => !request.forPo).map(({ request }) => request.body);
}
