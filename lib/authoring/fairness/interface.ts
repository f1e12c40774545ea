// What the hidden tests need and nobody could guess.
import type { Span } from "../../languages/outline/grammar.ts";
import { type Declaration, liesIn } from "../../languages/outline/outline.ts";
import { isChosenName, wordsIn } from "../../languages/outline/read_outline.ts";
import { type ChangedCode, type ParsedChange, wordsOf } from "./changed_code.ts";
import { newPrivateNames } from "./private_names.ts";
import { editedPart, stringsOf, takenNames } from "./test_code.ts";

/** A string of the solution that a test compares with. */
interface Message {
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
function sharedParts(source: string, tests: readonly string[], values: Set<string>): string[] {
  return piecesOf(source, PLACEHOLDER).flatMap((piece) => {
    const standsIn = (test: string): boolean => {
      if (isPhrase(piece)) return test.includes(piece);
      return test === piece || (/\W/.test(piece) && piece.length > 3 && test.includes(piece));
    };
    if (tests.some(standsIn)) return [piece];
    // A test that looks for one word of a sentence may just as well hold that word as data.
    const isQuoted = (test: string): boolean =>
      (isPhrase(test) || test.length >= 8 && !values.has(test)) && isPhrase(piece) &&
      piece.includes(test);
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
function neededMessages(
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
  // A test that spells one of these has its reason, and need not mean a message that holds it.
  const names = sources.flatMap(({ after }) => after.names).map(({ text }) => text);
  const values = new Set([...strings, ...names]);
  return [...new Set(strings)]
    .filter((text) =>
      text.length < 400 && (raisedAnew.has(text) || !old.includes(text)) && !isModule(text)
    )
    .map((text) => ({
      text: withPlainPlaceholders(text),
      parts: [...new Set(sharedParts(text, tests, values))].filter((part) =>
        raisedAnew.has(text) || !old.includes(part)
      ),
    }))
    .filter(({ parts }) => parts.length > 0);
}

export interface NeededDeclaration extends Declaration {
  path: string;
  isNew: boolean;
  /** The words of its signature that are new, and that the tests use. */
  words: string[];
}

export interface Interface {
  declarations: NeededDeclaration[];
  /** The error types that the change raises, each with a function that does so, if it is public. */
  errors: { type: string; by?: string }[];
  messages: Message[];
  /** Other new words, such as keys, options and modules. */
  names: string[];
}

export function fullName({ owner, name }: Declaration): string {
  return owner ? `${owner}.${name}` : name;
}

/** The declarations that are new, or have another signature. */
function changedDeclarations({ sources }: ChangedCode, used: Set<string>): NeededDeclaration[] {
  return sources.flatMap(({ path, before, after }) =>
    after.declarations.flatMap((declaration) => {
      const old = before.declarations.filter((other) => fullName(other) === fullName(declaration));
      if (old.some(({ signature }) => signature === declaration.signature)) return [];
      const oldWords = new Set(old.flatMap(({ signature }) => wordsIn(signature)));
      const words = [...new Set(wordsIn(declaration.signature))]
        .filter((word) => used.has(word) && !oldWords.has(word));
      return [{ ...declaration, path, isNew: old.length === 0, words }];
    })
  );
}

function neededDeclarations(code: ChangedCode, used: Set<string>): NeededDeclaration[] {
  const changed = changedDeclarations(code, used).filter(({ isPublic, isNew }) =>
    isPublic || !isNew
  );
  const isCalled = ({ name, owner = "", kind }: Declaration): boolean =>
    used.has(kind === "constructor" ? owner : name);
  // A caller may reach a new parameter through another function. A new helper is nobody's business.
  const hasUsedParameter = ({ isPublic, isNew, owner, words }: NeededDeclaration): boolean =>
    isPublic && (!isNew || owner !== undefined) && words.some((word) => code.newWords.has(word));
  const needed = new Set(changed.filter(isCalled));
  const isTold = (word: string): boolean => [...needed].some(({ words }) => words.includes(word));
  for (const declaration of changed.filter(hasUsedParameter)) {
    if (!declaration.words.every(isTold)) needed.add(declaration);
  }
  // A signature means nothing without the new types that it names, or is a member of.
  for (const { signature, owner } of needed) {
    const named = [...wordsIn(signature), owner];
    for (const type of changed) {
      if (type.kind === "type" && type.isNew && named.includes(type.name)) needed.add(type);
    }
  }
  return changed.filter((declaration) => needed.has(declaration));
}

function neededErrors(sources: readonly ParsedChange[], used: Set<string>): Interface["errors"] {
  const errors = new Map<string, string | undefined>();
  for (const { before, after } of sources) {
    const statement = (code: string, { from, to }: Span): string => code.slice(from, to);
    const old = new Set(before.raised.map((raise) => statement(before.code, raise)));
    for (const raise of after.raised) {
      if (!used.has(raise.text) || old.has(statement(after.code, raise))) continue;
      const holder = after.declarations.findLast((outer) => liesIn(raise, outer));
      const by = holder?.isPublic && used.has(holder.name) ? fullName(holder) : undefined;
      errors.set(raise.text, errors.get(raise.text) ?? by);
    }
  }
  return [...errors].map(([type, by]) => ({ type, by }));
}

export function interfaceOf(code: ChangedCode): Interface {
  const { sources, tests, newWords } = code;
  const edited = tests.map((file) => ({ file: file.after, part: editedPart(file) }));
  const used = new Set(edited.flatMap(({ file, part }) => takenNames(file, part)));
  const strings = edited.flatMap(({ file, part }) => stringsOf(part, file));
  const declarations = neededDeclarations(code, used);
  const errors = neededErrors(sources, used);
  const hidden = newPrivateNames(code);
  const signatures = declarations.flatMap(({ signature }) => wordsIn(signature));
  const asserted = edited.flatMap(({ part: { strings, assertions } }) =>
    strings.filter((string) => assertions.some((assertion) => liesIn(string, assertion)))
  ).map(({ text }) => text);
  // The tests and the solution may both pass an old word, such as "git", to something else.
  const isNeeded = (text: string): boolean =>
    /\W/.test(text) ||
    !signatures.includes(text) && (newWords.has(text) || asserted.includes(text));
  const messages = neededMessages(sources, strings)
    .filter(({ text }) => isNeeded(text) && !wordsIn(text).some((word) => hidden.has(word)));

  const told = new Set([
    ...declarations.flatMap(({ signature, path }) => wordsIn(`${signature} ${path}`)),
    ...errors.map(({ type }) => type),
    ...messages.flatMap(({ text }) => wordsIn(text)),
  ]);
  const wanted = new Set([...used, ...strings.flatMap(wordsIn)]);
  // The solution's own variables may share a word with a test by chance.
  const offered = sources.flatMap(({ path, after }) => {
    const taken = new Set(takenNames(after));
    const names = after.names.filter(({ text }) => taken.has(text));
    return [...wordsIn(path.replace(/\.\w+$/, "")), ...wordsOf({ ...after, names })];
  });
  const names = [...new Set(offered)].filter((word) =>
    newWords.has(word) && wanted.has(word) && isChosenName(word) &&
    !told.has(word) && !hidden.has(word)
  );
  return { declarations, errors, messages, names };
}

/** The parts of an interface that a text does not give. */
export function unstatedIn(text: string, needs: Interface, newWords: Set<string>): string[] {
  const given = new Set(wordsIn(text));
  const flat = text.replace(/\s+/g, " ");
  const words = [
    ...needs.declarations.flatMap(({ words }) => words).filter((word) => newWords.has(word)),
    ...needs.declarations.filter(({ isNew, name, words }) => isNew && words.includes(name))
      .map(({ name }) => name),
    ...needs.errors.map(({ type }) => type),
    ...needs.names,
  ];
  const parts = needs.messages.flatMap(({ parts }) => parts);
  return [
    ...new Set(words.filter((word) => isChosenName(word) && !given.has(word))),
    ...new Set(parts.filter((part) => !flat.includes(part)).map((part) => JSON.stringify(part))),
  ];
}

function quoted(code: string): string {
  return code.includes("`") ? `\`\` ${code} \`\`` : `\`${code}\``;
}

function declarationLine({ path, owner, signature, isNew }: NeededDeclaration): string {
  const place = owner ? `${path}, in ${quoted(owner)}` : path;
  return `${quoted(signature)} (${isNew ? "new" : "changed"}; ${place})`;
}

/** A section for the end of a prompt. Empty if the tests need nothing. */
export function interfaceSection(
  { declarations, errors, messages, names }: Interface,
  more: readonly string[] = [],
): string {
  const lines = [
    ...declarations.map(declarationLine),
    ...errors.map(({ type, by }) =>
      `The error${by ? ` from ${quoted(by)}` : ""} is ${quoted(type)}`
    ),
    // A template with no words round its values, such as a file's name, is the solution's design.
    ...messages.flatMap(({ text, parts }) => /^\S*\{…\}\S*$/.test(text) ? parts : [text])
      .map((text) => `Exact text: ${quoted(text)}`),
    ...names.length > 0 ? [`New names: ${names.map(quoted).join(", ")}`] : [],
    ...more.map((line) => line.replace(/\s+/g, " ").replace(/^- /, "")).filter(Boolean),
  ];
  if (lines.length === 0) return "";
  return ["## Interface", "", ...[...new Set(lines)].map((line) => `- ${line}`)].join("\n");
}

/** A prompt, less its section on the interface. */
export function withoutInterface(prompt: string): string {
  return prompt.replace(/^## Interface\n(\n|- .*\n?)*/m, "");
}

/** The names that the solution declares anew, and that no test needs. They are its design. */
export function unseenNames(code: ChangedCode, needs: Interface): Set<string> {
  const used = code.tests.flatMap(({ after }) => wordsOf(after));
  const seen = new Set([...used, ...wordsIn(interfaceSection(needs))]);
  // A member may be an option that users set, and so is fit to be told.
  const declared = code.sources.flatMap(({ after }) => after.declarations)
    .filter(({ name, owner }) => !owner && code.newWords.has(name) && !seen.has(name));
  return new Set([...newPrivateNames(code), ...declared.map(({ name }) => name)]);
}
