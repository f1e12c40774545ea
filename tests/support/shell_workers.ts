import { SOLUTION, tinyBench } from "./tiny_bench.ts";

function scriptFor(line: string): string {
  return `cat >/dev/null
if [ "$FLOWBENCH_ROLE" = po ]; then echo '{"kind": "done"}'; echo '{"type": "usage", "usd": 0.25}'; exit; fi
solve() { printf %s '${SOLUTION}' > src/greet.mjs; }
${line}
echo '{"type": "usage", "usd": 1}'`;
}

/**
 * A bench's configs, each a worker that runs one shell line for $1. `solve` solves the tiny task.
 */
export function shellWorkers(lines: Record<string, string>): Record<string, unknown> {
  const configs = Object.entries(lines)
    .map(([name, line]) => [name, { agent: "command", command: ["sh", "-c", scriptFor(line)] }]);
  return { "packs/configs.jsonc": { configs: Object.fromEntries(configs) } };
}

export function shellBench(
  lines: Record<string, string>,
  more: Record<string, unknown> = {},
): string {
  return tinyBench({ ...shellWorkers(lines), ...more });
}
