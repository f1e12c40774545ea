import { grepTasks } from "./more_tasks.ts";
import { SOLUTION, tinyBench } from "./tiny_bench.ts";

/** `$task` is 1 for `greet`, 2 for `greet2` and so on. The PO is free. */
function scriptFor(line: string): string {
  return `prompt=$(cat)
bill() { echo '{"type": "usage", "usd": '$1'}'; }
if [ "$FLOWBENCH_ROLE" = po ]; then echo '{"kind": "done"}'; bill 0; exit; fi
solve() { printf %s '${SOLUTION}' > src/greet.mjs; }
task=$(echo "$prompt" | tr -cd 0-9); task=\${task:-1}
${line}
`;
}

/** Each config runs a script of its own: one shell line, in which `bill 2` reports $2. */
export function pricedWorkers(lines: Record<string, string>): Record<string, unknown> {
  const names = Object.keys(lines);
  const configs = names.map((name) => [name, { command: ["sh", `packs/${name}.sh`] }]);
  return {
    "packs/configs.jsonc": { configs: Object.fromEntries(configs) },
    ...Object.fromEntries(names.map((name) => [`packs/${name}.sh`, scriptFor(lines[name])])),
  };
}

export function pricedBench(lines: Record<string, string>, tasks = 1): string {
  return tinyBench({
    ...pricedWorkers(lines),
    ...grepTasks(tasks),
    "bench.jsonc": { name: "tiny", settings: { model: "claude-sonnet-5", agent: "command" } },
  });
}
