const POINT = /^(?:not )?ok\b *(\d+)?/;
const PLAN = /^1\.\.(\d+)/;

/** A runner that starts one process a file prints one document each, and a parser stops at the end of the first. */
export function tapDocuments(text: string): string[] {
  const opened = (): {
    lines: string[];
    points: number;
    last: number;
    planned: number | null;
    ended: boolean;
  } => (
    { lines: [], points: 0, last: 0, planned: null, ended: false }
  );
  const documents = [opened()];
  for (const line of text.split(/\r?\n/)) {
    let current = documents.at(-1)!;
    // That is `prove` summing a file up.
    if (current.ended && line === "ok") continue;
    const [point, plan] = [POINT.exec(line), PLAN.exec(line)];
    const startsAnew = (current.ended && /^\S/.test(line)) || (plan && current.planned !== null) ||
      (line.startsWith("TAP version") && current.lines.length > 0) ||
      (point?.[1] === "1" && current.last > 0);
    if (startsAnew) documents.push(current = opened());
    current.lines.push(line);
    if (point) [current.points, current.last] = [current.points + 1, Number(point[1] ?? 0)];
    if (plan) current.planned = Number(plan[1]);
    current.ended ||= current.points === current.planned || (plan !== null && current.points > 0);
  }
  return documents.map(({ lines }) => `${lines.join("\n")}\n`);
}
