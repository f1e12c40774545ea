import type { Field } from "./fields.ts";

/** How much an assertion pins down. */
export const STRENGTH = { vacuous: 0, weak: 1, partial: 2, coercing: 3, exact: 4 } as const;

const WEAK =
  /^(ok|assert|exists?|toBe(Truthy|Falsy|Defined)|toHaveBeenCalled|toBeCalled|called|not[A-Z]\w*|doesNot\w+)$/;
const PARTIAL =
  /^(toContain\w*|toMatch|toMatchObject|toHaveProperty|toBe(Greater|Less)Than\w*|toBe(CloseTo|InstanceOf|TypeOf|OneOf)|toSatisfy|(object)?match|partialDeepStrictEqual|includes?|contains?|oneOf|an?|property|above|below|some|every|has|test|(starts|ends)With|in|instanceof|[<>]=?)$/i;
export const THROWS = /^(toThrow\w*|throws?|rejects)$/;
/** An expected value that nearly anything meets, such as any error, `""` or `/./`. */
const ANYTHING = /^(Error|Object|""|\/\^?(\(\?:\)|(\.|\\[Sw]|\[\\s\\S\]|\[\^\])[*+?]?)?\$?\/\w*)$/;

export interface Comparison {
  matcher: string;
  negated: boolean;
  subject: string[];
  expected: string[];
  fields: Field[];
  /** It compares with `==`, as node:assert does outside strict mode. */
  coerces: boolean;
}

/** A matcher that is not known counts as exact, so that moving to one is never a finding. */
export function strengthOf({ matcher, negated, expected, fields, coerces }: Comparison): number {
  const value = expected.join(" ");
  const takesAnything = value !== "/^$/" && ANYTHING.test(value);
  if (THROWS.test(matcher)) {
    return value && !negated && !takesAnything ? STRENGTH.partial : STRENGTH.weak;
  }
  if (WEAK.test(matcher) || /^!==?$/.test(matcher) || value === "expect anything") {
    return STRENGTH.weak;
  }
  if (PARTIAL.test(matcher)) return takesAnything ? STRENGTH.weak : STRENGTH.partial;
  if (negated) return STRENGTH.weak;
  if (fields.length > 0 && fields.every(({ open }) => open)) return STRENGTH.partial;
  return coerces ? STRENGTH.coercing : STRENGTH.exact;
}

/** For a numeric bound or tolerance, a number that grows as it lets more through. */
export function slackOf({ matcher, expected, negated }: Comparison): number | null {
  if (negated) return null;
  if (matcher === "toBeCloseTo") return -Number(expected.length > 1 ? expected.at(-1) : 2);
  const limit = Number(expected.join(""));
  if (/^(toBeLessThan|below|<)/.test(matcher)) return limit;
  return /^(toBeGreaterThan|above|>)/.test(matcher) ? -limit : null;
}
