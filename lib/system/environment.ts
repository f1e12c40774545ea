export type Environment = Record<string, string>;

/** The variables that match; `*` at the end of a pattern matches any rest. */
export function pickVariables(
  patterns: readonly string[],
  from: Environment = Deno.env.toObject(),
): Environment {
  const matches = (name: string): boolean =>
    patterns.some((pattern) =>
      pattern.endsWith("*") ? name.startsWith(pattern.slice(0, -1)) : name === pattern
    );
  return Object.fromEntries(Object.entries(from).filter(([name, value]) => value && matches(name)));
}
