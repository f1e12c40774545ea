function editDistance(a: string, b: string): number {
  let previous = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(
        previous[j] + 1,
        row[j - 1] + 1,
        previous[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1),
      );
    }
    previous = row;
  }
  return previous[b.length];
}

/** The known name that `name` is most likely a slip for. */
export function nearest(name: string, known: readonly string[]): string | undefined {
  const typed = name.slice(0, 80).toLowerCase();
  const [best] = known
    .map((candidate) => ({ candidate, distance: editDistance(typed, candidate.toLowerCase()) }))
    .sort((a, b) => a.distance - b.distance);
  return best && best.distance <= Math.max(2, typed.length / 3) ? best.candidate : undefined;
}

/** `unknown config "spdd". Did you mean "spd"? Known: bare, spd` */
export function unknownName(kind: string, name: string, known: readonly string[]): string {
  const guess = nearest(name, known);
  const hint = guess === undefined ? "" : ` Did you mean "${guess}"?`;
  return `unknown ${kind} ${JSON.stringify(name.slice(0, 80))}.${hint} Known: ${
    known.join(", ") || "none"
  }`;
}

/** The known spelling of `name`, in whatever letter case it was typed. */
export function matchName(name: string, known: readonly string[]): string | undefined {
  const folded = name.normalize().toLowerCase();
  return known.find((candidate) => candidate === name) ??
    known.find((candidate) => candidate.normalize().toLowerCase() === folded);
}
