import type { Seen } from "./alone.ts";

/** Every line of every text in the first request: its system prompt, its tools and its messages. */
function requestLines({ exchanges }: Seen): string[] {
  const first = exchanges.find(({ request }) => request.session);
  const { system, tools, messages } = JSON.parse(first?.request.body ?? "{}");
  const lines: string[] = [];
  JSON.stringify({ system, tools, messages }, (_key, value) => {
    if (typeof value === "string") lines.push(...value.split("\n"));
    return value;
  });
  // The CLI races its first request with its language servers, so their tool may come one later.
  const offersLsp = exchanges.some(({ request }) => /\\nLSP(\\n|")/.test(request.body));
  return [...lines.filter((line) => line !== "LSP"), ...offersLsp ? ["LSP"] : []];
}

function hookLines({ hooks }: Seen): string[] {
  return hooks.map(({ event, ok }) => `hook ${event} ${ok ? "ran" : "failed"}`);
}

/** The lines that one side has more often than the other. */
function surplus(lines: readonly string[], others: readonly string[]): string[] {
  const left = [...others];
  return lines.filter((line) => {
    const index = left.indexOf(line);
    if (index >= 0) left.splice(index, 1);
    return index < 0;
  });
}

export function differences(rehearsal: Seen, alone: Seen): string[] {
  const [ours, theirs] = [rehearsal, alone].map((
    seen,
  ) => [...requestLines(seen), ...hookLines(seen)]);
  return [
    ...surplus(ours, theirs).map((line) => `only rehearsed: ${line.slice(0, 200)}`),
    ...surplus(theirs, ours).map((line) => `only alone: ${line.slice(0, 200)}`),
  ];
}
