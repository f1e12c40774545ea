/** The probes that ran after a milestone, by name, and whether each passed. Superseded ones are absent. */
export type Probes = Readonly<Record<string, boolean>>;

export interface Regression {
  /** Probes that had passed at some earlier point, and still apply. */
  earlier: number;
  broken: number;
}

/** For each milestone. A probe that never passed cannot break; `passedAtBase` had passed before the first. */
export function regressionsOf(
  milestones: readonly Probes[],
  passedAtBase: readonly string[],
): Regression[] {
  const hasPassed = new Set(passedAtBase);
  return milestones.map((probes) => {
    const earlier = Object.keys(probes).filter((name) => hasPassed.has(name));
    for (const name of Object.keys(probes)) if (probes[name]) hasPassed.add(name);
    return { earlier: earlier.length, broken: earlier.filter((name) => !probes[name]).length };
  });
}

/** Null when there was nothing to break. */
export function regressionRate(regressions: readonly Regression[]): number | null {
  const total = (key: keyof Regression): number =>
    regressions.reduce((sum, entry) => sum + entry[key], 0);
  return total("earlier") === 0 ? null : total("broken") / total("earlier");
}
