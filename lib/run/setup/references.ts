import type { Part } from "./parts.ts";

/**
 * Whether a text names the part. A name that is a plain word, such as `plan`, counts only where it
 * is marked as a name: `/plan`, `kit:plan`, `mcp__plan__run`, or in quotes, backticks or bold.
 */
export function refersTo(text: string, { kind, name }: Pick<Part, "kind" | "name">): boolean {
  // Nothing calls these by their names.
  if (kind === "hook" || kind === "stage" || kind === "extra") return false;
  const literal = name.replace(/[^\p{L}\p{N}\s]/gu, (sign) => `\\u{${hex(sign)}}`);
  const isPlain = kind === "section" || /^\p{L}+$/u.test(name);
  const before = isPlain ? "(?<=[/:$@`\"'*_\\[])" : "(?<![\\p{L}\\p{N}-])";
  return new RegExp(`${before}${literal}(?![\\p{L}\\p{N}-])`, "u").test(text);
}

function hex(sign: string): string {
  return (sign.codePointAt(0) as number).toString(16);
}

/** A sentence for each removed part that remaining ones refer to. */
export function danglingReferences(remaining: readonly Part[], removed: readonly Part[]): string[] {
  return removed.flatMap((gone) => {
    const referrers = remaining.filter(({ text }) => refersTo(text, gone)).map(({ part }) => part);
    if (referrers.length === 0) return [];
    const verb = referrers.length === 1 ? "refers" : "refer";
    return [`${gone.part} is left out, but ${referrers.join(", ")} still ${verb} to it`];
  });
}
