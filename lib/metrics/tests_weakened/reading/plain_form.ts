import type { Parts } from "./parts.ts";
import { tokensOf, unwrap } from "./syntax.ts";

export const CALL_COUNT = ["mock", "calls", "length"];
const EQUALS = /^(toBe|to(Strict)?Equal|(deep)?(strict)?equals?|eql?|===?)$/i;

function spellOutValue(parts: Parts): Parts {
  const value = /^(?:toBe(?=[NU]))?(null|undefined|true|false)$/i.exec(parts.matcher)?.[1]
    .toLowerCase();
  return value ? { ...parts, matcher: "toBe", implied: value } : parts;
}

/** Reads `ok(a < b)` or `expect(list.includes(a)).toBe(true)` as the comparison inside it. */
function lookInside(parts: Parts): Parts {
  const expected = parts.implied ?? parts.expected.flatMap((node) => tokensOf(node)).join();
  const expectsTruth = expected === "true" || /^(ok|assert|toBeTruthy)$/.test(parts.matcher);
  if (!parts.subject || parts.negated || !expectsTruth) return parts;
  const inner = unwrap(parts.subject);
  if (inner.type === "BinaryExpression") {
    return {
      matcher: inner.operator,
      coerces: inner.operator === "==",
      subject: inner.left,
      expected: [inner.right],
    };
  }
  if (inner.type !== "CallExpression" || inner.callee.type !== "MemberExpression") return parts;
  const matcher = tokensOf(inner.callee.property).join();
  if (/^(Array,isArray|Number,is(Integer|Finite))$/.test(tokensOf(inner.callee).join())) {
    return {
      matcher: "toBeInstanceOf",
      subject: inner.arguments[0],
      expected: [inner.callee.object],
    };
  }
  const isSearch = /^(includes|some|every|has|test|startsWith|endsWith)$/.test(matcher);
  return isSearch ? { matcher, subject: inner.callee.object, expected: inner.arguments } : parts;
}

function asTypeCheck(parts: Parts): Parts {
  const inner = parts.subject && unwrap(parts.subject);
  if (
    inner?.type !== "UnaryExpression" || inner.operator !== "typeof" || !EQUALS.test(parts.matcher)
  ) return parts;
  const isMissing = parts.expected.some((node) => tokensOf(node).join() === '"undefined"');
  const check = isMissing ? { matcher: "toBe", implied: "undefined" } : { matcher: "toBeTypeOf" };
  return { ...parts, ...check, subject: inner.argument };
}

function spellOutProperty(parts: Parts): Parts {
  const { matcher, negated, expected: [name, value] } = parts;
  if (/^(toHaveLength|lengthOf)$/.test(matcher)) return { ...parts, property: ["length"] };
  if (
    !/^(toHaveProperty|property)$/.test(matcher) || negated || !value ||
    name.type !== "StringLiteral"
  ) return parts;
  return { ...parts, matcher: "toEqual", property: name.value.split("."), expected: [value] };
}

function asCallCount(parts: Parts): Parts {
  const times = /^(?:toHaveBeenCalled|toBeCalled|called)(|Times|Once)$/.exec(parts.matcher)?.[1];
  const count = { ...parts, matcher: "toBe", property: CALL_COUNT };
  if (times === "Times") return count;
  if (times === "Once") return { ...count, implied: "1" };
  return times === "" && parts.negated ? { ...count, negated: false, implied: "0" } : parts;
}

/** Rewrites assertions that mean the same to one form, so that they compare as equal. */
export function plainForm(parts: Parts): Parts {
  return [spellOutValue, lookInside, asTypeCheck, spellOutProperty, asCallCount]
    .reduce((current, rewrite) => rewrite(current), parts);
}
