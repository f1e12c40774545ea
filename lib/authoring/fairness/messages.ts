import { liesIn } from "../../languages/outline/outline.ts";
import type { ParsedChange } from "./changed_code.ts";

/** A string of the solution that a test compares with. */
export interface Message {
  /** As the source has it, with a name in braces where a value goes. */
  text: string;
  /** The parts of it that the tests spell. */
  parts: string[];
}

/** Where a value goes: `${x}`, `{x!r}`, `%s`, `%(x)s`. */
const PLACEHOLDER = /\$?\{[^{}]*\}|%(?:\(\w+\))?[-+#\d.]*[a-zA-Z]/g;
/** What a test's pattern may have in place of some text. */
const WILDCARD = /\\[dws][*+?]?|\.[*+]\??|[|^$]/;
/** Fewer words in a row may be shared by chance. */
const MIN_WORDS = 2;
const LINE_BREAK = /\\[nrt]|\n/;

function piecesOf(text: string, gap: RegExp): string[] {
  return text.split(gap).flatMap((piece) => piece.split(LINE_BREAK))
    .map((piece) => piece.replace(/\s+/g, " ").trim())
    .filter((piece) => /\p{L}{2}/u.test(piece));
}

function isPhrase(piece: string): boolean {
  return /\S \S/.test(piece) && piece.length >= 6;
}

/** The words by which a test's text runs into a piece or out of it, past the place of a value. */
function sharedEnd(piece: string, test: string): string | undefined {
  const words = piece.split(" ");
  for (let count = words.length - 1; count >= MIN_WORDS; count--) {
    const [start, end] = [words.slice(0, count).join(" "), words.slice(-count).join(" ")];
    if (test.endsWith(start)) return start;
    if (test.startsWith(end)) return end;
  }
  return undefined;
}

/** A single word is matched only by the whole of a string, or as an option is on a command line. */
function sharedParts(source: string, tests: readonly string[]): string[] {
  return piecesOf(source, PLACEHOLDER).flatMap((piece) => {
    const standsIn = (test: string): boolean => {
      if (isPhrase(piece)) return test.includes(piece);
      return test === piece || (/\W/.test(piece) && piece.length > 3 && test.includes(piece));
    };
    if (tests.some(standsIn)) return [piece];
    // A test that looks for one word of a sentence may just as well hold that word as data.
    const isQuoted = (test: string): boolean =>
      (isPhrase(test) || test.length >= 8) && isPhrase(piece) && piece.includes(test);
    return tests.flatMap((test) => isQuoted(test) ? test : sharedEnd(piece, test) ?? []);
  });
}

/** Only a plain name stays in a placeholder, since an expression is the solution's code. */
function withPlainPlaceholders(text: string): string {
  const plain = text.replace(/\$?\{([^{}]*)\}/g, (whole, inside) => {
    return /^[\w.]*(![rsa])?(:\S*)?$/.test(inside) ? whole : "{…}";
  });
  return plain.replace(/\s*\n\s*/g, "\\n");
}

/** The strings that the change brings in, and that the tests' strings spell in whole or in part. */
export function neededMessages(
  sources: readonly ParsedChange[],
  testStrings: readonly string[],
): Message[] {
  const tests = [
    ...new Set(testStrings.flatMap((text) => [
      ...piecesOf(text, PLACEHOLDER),
      ...piecesOf(text.replace(/\\([^\w\s])/g, "$1"), WILDCARD),
    ])),
  ];
  const old = sources.flatMap(({ before }) => before.strings).map(({ text }) => text).join("\n");
  // A new error may have an old message, which another solution need not choose.
  const raisedAnew = new Set(
    sources.flatMap(({ before, after }) => {
      const raises = after.raised.filter(({ from, to }) =>
        !before.code.includes(after.code.slice(from, to))
      );
      return after.strings.filter((span) => raises.some((raise) => liesIn(span, raise)));
    }).map(({ text }) => text),
  );
  const isModule = (text: string): boolean =>
    /^(\.{1,2}\/|node:)|^[\w.@-]+(\/[\w.-]+)+$/.test(text);
  const strings = sources.flatMap(({ after }) => after.strings).map(({ text }) => text);
  return [...new Set(strings)]
    .filter((text) =>
      text.length < 400 && (raisedAnew.has(text) || !old.includes(text)) && !isModule(text)
    )
    .map((text) => ({
      text: withPlainPlaceholders(text),
      parts: [...new Set(sharedParts(text, tests))].filter((part) =>
        raisedAnew.has(text) || !old.includes(part)
      ),
    }))
    .filter(({ parts }) => parts.length > 0);
}
