import { grepTasks } from "./more_tasks.ts";
import { shellBench } from "./shell_workers.ts";

/** Each run costs $1.25 with its PO. */
export const decisionBench = (lines = {}) =>
  shellBench({ bare: "true", good: "solve", idle: "true", ...lines }, {
    ...grepTasks(3),
    "bench.jsonc": { name: "tiny", settings: { model: "claude-sonnet-5", agent: "command" } },
  });

export const tallies = (decisions) =>
  decisions.map(({ config, verdict, pairs, wins, ties, losses }) => {
    return [config, verdict, pairs, wins, ties, losses];
  });
