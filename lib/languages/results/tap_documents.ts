const POINT = /^(?:not )?ok\b *(\d+)?/;
const PLAN = /^1\.\.(\d+)/;

interface TapDocument {
  lines: string[];
  /** How many test points it has had, and the number of the last. */
  points: number;
  lastNumber: number;
  planned: number | null;
  ended: boolean;
}

function emptyDocument(): TapDocument {
  return { lines: [], points: 0, lastNumber: 0, planned: null, ended: false };
}

function startsAnother(line: string, current: TapDocument): boolean {
  if (current.ended && /^\S/.test(line)) return true;
  if (PLAN.test(line)) return current.planned !== null;
  if (line.startsWith("TAP version")) return current.lines.length > 0;
  return POINT.exec(line)?.[1] === "1" && current.lastNumber > 0;
}

function addLine(line: string, document: TapDocument): void {
  document.lines.push(line);
  const point = POINT.exec(line);
  if (point) {
    document.points += 1;
    document.lastNumber = Number(point[1] ?? 0);
  }
  const plan = PLAN.exec(line);
  if (plan) document.planned = Number(plan[1]);
  const planCameLast = plan !== null && document.points > 0;
  if (planCameLast || document.points === document.planned) document.ended = true;
}

/**
 * Splits TAP output into documents. A runner that starts one process a file prints one document
 * for each, and a parser would stop at the end of the first.
 */
export function tapDocuments(text: string): string[] {
  const documents = [emptyDocument()];
  for (const line of text.split(/\r?\n/)) {
    const current = documents.at(-1)!;
    // `prove` sums each file up with a bare "ok".
    if (current.ended && line === "ok") continue;
    if (startsAnother(line, current)) documents.push(emptyDocument());
    addLine(line, documents.at(-1)!);
  }
  return documents.map(({ lines }) => `${lines.join("\n")}\n`);
}
