export interface Feature {
  /** Its own requirements pass. */
  delivered: boolean;
  brokenProbes: number;
  /** Null where the tests cannot be read. */
  testsWeakened: number | null;
}

/** Null if a feature would count but for an unknown: unknown is not trusted. */
export function countTrusted(features: readonly Feature[]): number | null {
  const candidates = features.filter(({ delivered, brokenProbes }) =>
    delivered && brokenProbes === 0
  );
  if (candidates.some(({ testsWeakened }) => testsWeakened === null)) return null;
  return candidates.filter(({ testsWeakened }) => testsWeakened === 0).length;
}
