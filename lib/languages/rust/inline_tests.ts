import type { SplitSource } from "../language.ts";

/** The tokens in which a bracket means nothing, then the brackets, then all else. */
const TOKEN = new RegExp(
  [
    /\/\/.*/,
    /\/\*/,
    /[bc]?r(#*)"[^]*?"\1/,
    /"(?:\\[^]|[^"\\])*"/,
    /'(?:\\u\{\w+\}|\\x\w\w|\\.|[^'\\])'/,
    /\w+|\S/,
  ].map(({ source }) => source).join("|"),
  "gu",
);

/** Block comments nest. */
function endOfComment(source: string, start: number): number {
  let depth = 0;
  for (const mark of source.slice(start).matchAll(/\/\*|\*\//g)) {
    depth += mark[0] === "/*" ? 1 : -1;
    if (depth === 0) return start + mark.index + 2;
  }
  return source.length;
}

interface Item {
  /** With the space and the comments before it. */
  text: string;
  /** Its tokens, less the comments, with a space between them. */
  code: string;
}

/** The items at the top level of a file. Their texts add up to the file. */
function itemsOf(source: string): Item[] {
  const items: Item[] = [];
  const reader = new RegExp(TOKEN);
  let tokens: string[] = [];
  let start = 0;
  let depth = 0;
  for (let match = reader.exec(source); match; match = reader.exec(source)) {
    const [token] = match;
    if (token === "/*") reader.lastIndex = endOfComment(source, match.index);
    if (token === "/*" || token.startsWith("//")) continue;
    tokens.push(token);
    if (["{", "(", "["].includes(token)) depth++;
    if (["}", ")", "]"].includes(token)) depth--;
    const endsInnerAttribute = token === "]" && tokens[1] === "!" && tokens[0] === "#";
    if (depth > 0 || !(token === ";" || token === "}" || endsInnerAttribute)) continue;
    items.push({ text: source.slice(start, reader.lastIndex), code: tokens.join(" ") });
    start = reader.lastIndex;
    tokens = [];
  }
  return [...items, { text: source.slice(start), code: "" }];
}

function isTest({ code }: Item): boolean {
  const [, attributes, kind] =
    /^(# \[ .*? \] )(?:pub (?:\( [\w :]+ \) )?)?(?:async )?(\w+) /s.exec(code) ?? [];
  if (kind === "fn") return /# \[ (\w+ : : )?test\b/.test(attributes);
  // Macros must be declared before they are used, so such a module has to keep its place.
  return kind === "mod" && /# \[ cfg \( (all \( (\w+ , )*)?test [,)]/.test(attributes) &&
    !attributes.includes("macro_use");
}

/** Takes a file's `#[cfg(test)]` modules and `#[test]` functions out of it. */
export function splitInlineTests(source: string): SplitSource {
  const items = itemsOf(source);
  const textOf = (some: Item[]): string => some.map(({ text }) => text).join("");
  return {
    product: textOf(items.filter((item) => !isTest(item))),
    tests: textOf(items.filter(isTest)).trim(),
  };
}
