import assert from "node:assert/strict";
import { agentNamed } from "../../lib/agents/registry.ts";
import { expectExit, type Options } from "./flowbench.ts";
import { type Cast, scriptedModel } from "./scripted_model.ts";
import { SOLVE } from "./tiny_bench.ts";
import { workerRequests } from "./tool_calls.ts";

interface Run extends Options {
  host?: string;
  worker?: Cast["worker"];
  flags?: string[];
  code?: number;
}

/** One run on the real CLI, and all that its worker sent to the model. */
export async function sentBy(config: string, run: Run): Promise<{ sent: string; stderr: string }> {
  const { host = "claude", worker = [SOLVE], flags = [], code = 0, ...options } = run;
  await using model = await scriptedModel({ worker, dialect: agentNamed(host).dialect });
  const args = ["run", config, "--agent", host, ...flags];
  const { stderr } = await expectExit(code, args, { ...options, model });
  return { sent: workerRequests(model).join("\n"), stderr };
}

/** Marks are words such as `MARK-ROOT`, each of which stands in one place of a test's files. */
export function assertMarks(sent: string, wanted: readonly string[]): void {
  const found = new Set([...sent.matchAll(/MARK-([A-Z]+)/g)].map(([, mark]) => mark));
  assert.deepEqual([...found].sort(), [...wanted].sort());
}
