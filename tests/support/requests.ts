import assert from "node:assert/strict";
import { agentNamed } from "../../lib/agents/registry.ts";
import { expectExit } from "./flowbench.ts";
import { type Cast, scriptedModel } from "./scripted_model.ts";
import { SOLVE } from "./tiny_bench.ts";
import { workerRequests } from "./tool_calls.ts";

/** One run on the real CLI, and all that its worker sent to the model. */
export async function sentBy(
  config: string,
  run: { cwd: string; host?: string; worker?: Cast["worker"]; flags?: string[]; code?: number },
  // deno-lint-ignore no-explicit-any
): Promise<{ sent: string; stderr: string; result: any }> {
  const { cwd, host = "claude", worker = [SOLVE], flags = [], code = 0 } = run;
  await using model = await scriptedModel({ worker, dialect: agentNamed(host).dialect });
  const args = ["run", config, "--agent", host, "--json", ...flags];
  const { stderr, json } = await expectExit(code, args, { cwd, model });
  return { sent: workerRequests(model).join("\n"), stderr, result: json() };
}

/** Marks are words such as `MARK-ROOT`, each of which stands in one place of a test's files. */
export function assertMarks(sent: string, wanted: readonly string[]): void {
  const found = new Set([...sent.matchAll(/MARK-([A-Z]+)/g)].map(([, mark]) => mark));
  assert.deepEqual([...found].sort(), [...wanted].sort());
}
