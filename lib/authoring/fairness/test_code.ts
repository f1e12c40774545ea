// What the code of the hidden tests takes from the solution.
import type { Span } from "../../languages/outline/grammar.ts";
import { liesIn, type Name, type Outline, partOf } from "../../languages/outline/outline.ts";
import { wordsIn } from "../../languages/outline/read_outline.ts";
import type { ParsedChange } from "./changed_code.ts";

/** A test, a helper or a table of cases. */
export type Block = Span & { name: string };

/** The blocks of a test file. A group of tests is none. */
export function blocksOf({ declarations, titled }: Outline): Block[] {
  const isGroup = (outer: Block): boolean =>
    titled.some((inner) => inner !== outer && liesIn(inner, outer));
  return [
    ...declarations.filter(({ kind }) => kind !== "type"),
    ...titled.filter((block) => !isGroup(block)),
  ];
}

/** The names in `part` of a file that the file does not give a meaning to. */
export function takenNames(file: Outline, part: Outline = file): string[] {
  const bound = new Set(file.names.filter(({ isBound }) => isBound).map(({ text }) => text));
  const blocks = blocksOf(file);
  const shared = new Set(file.declarations.map(({ name }) => name));
  // A variable of one test says nothing about the same word in another.
  function isOwn(name: Span): boolean {
    if (!bound.has(name.text)) return false;
    const block = blocks.find((block) => liesIn(name, block));
    if (!block || shared.has(name.text)) return true;
    return file.names.some((other) =>
      other.isBound && other.text === name.text &&
      (liesIn(other, block) || !blocks.some((block) => liesIn(other, block)))
    );
  }
  // A test is often named after the method that it calls.
  const ownMembers = new Set(
    file.declarations.filter(({ owner }) => owner).map(({ name }) => name),
  );
  const isMember = (name: Name): boolean => name.isMember && !ownMembers.has(name.text);
  const taken = part.names.filter((name) => !name.isBound && (isMember(name) || !isOwn(name)));
  return [...new Set(taken.map(({ text }) => text))];
}

/** Without the titles of tests and the messages of assertions, which no solution has to match. */
export function stringsOf({ strings }: Outline, { titled, assertions }: Outline): string[] {
  const titles = new Set(titled.map(({ name }) => name));
  const messages = assertions.flatMap(({ message }) => message ?? []);
  return strings.filter((span) => !messages.some((message) => liesIn(span, message)))
    .map(({ text }) => text).filter((text) => !titles.has(text));
}

/** The part of a test file that the change adds or edits, by whole blocks. */
export function editedPart({ before, after }: ParsedChange): Outline {
  const unchanged = blocksOf(after).filter(({ text }) => before.code.includes(text));
  const old = new Set([...before.names, ...before.strings].map(({ text }) => text));
  const blocks = blocksOf(after);
  return partOf(after, (span) => {
    if (unchanged.some((block) => liesIn(span, block))) return false;
    return !old.has(span.text) || blocks.some((block) => liesIn(span, block));
  });
}

/** The words that some blocks use, with those of the helpers and tables that they name. */
export function wordsReached(start: readonly Block[], files: readonly Outline[]): Set<string> {
  const blocks = files.flatMap((file) => blocksOf(file).map((block) => ({ file, block })));
  const reached = new Set(blocks.filter(({ block }) => start.includes(block)));
  const words = new Set<string>();
  for (const { file, block } of reached) {
    const part = partOf(file, (span) => liesIn(span, block));
    for (const word of takenNames(file, part)) words.add(word);
    for (const word of stringsOf(part, file).flatMap(wordsIn)) words.add(word);
    const named = new Set(part.names.map(({ text }) => text));
    for (const other of blocks) if (named.has(other.block.name)) reached.add(other);
  }
  return words;
}

/** The blocks that a runner's name for a test stands for. */
export function blocksNamed(file: Outline, testName: string): Block[] {
  const title = testName.split(" > ").at(-1)!;
  // Runners add a module's path in front, and a case's name or parameters behind.
  const identifier = /^(?:\w+(?:::|\.))*(\w+)(?:$|[[/])/.exec(title)?.[1];
  const blocks = blocksOf(file);
  const exact = blocks.filter(({ name }) => name === title || name === identifier);
  if (exact.length > 0) return exact;
  return blocks.filter(({ name }) => name.includes(" ") && title.endsWith(` ${name}`));
}
