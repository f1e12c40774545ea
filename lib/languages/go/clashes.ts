// The files of a Go package share one scope, tests included. A helper of the hidden tests may thus
// bear a name that the solution uses too, and then neither compiles.

import type { Files } from "../language.ts";
import { type Outline, parseOutline } from "../outline/outline.ts";
import { grammar } from "./grammar.ts";

const SUFFIX = "_ofTests";
const IMPORT = /^(import\s+|\s+)(\w+\s+)?"([^"\n]*?(\w+)(?:\/v\d+)?)"/gm;

interface GoFile extends Outline {
  path: string;
  code: string;
}

function packageOf(code: string): string | undefined {
  return /^package (\w+)/m.exec(code)?.[1];
}

function parseAll(files: Files): Promise<GoFile[]> {
  return Promise.all(
    [...files].map(async ([path, code]) => ({
      path,
      code,
      ...await parseOutline(grammar, { path, code }),
    })),
  );
}

/** Go allows any number of `init` and `_`. */
function topNames(files: readonly GoFile[]): string[] {
  return files.flatMap(({ declarations }) => declarations)
    .filter(({ owner, name }) => !owner && !["init", "_"].includes(name)).map(({ name }) => name);
}

/** The file with other names for `declared`, and for its imports that are `taken`. */
function renamed(
  { code, names, declarations }: GoFile,
  { declared, taken }: { declared: readonly string[]; taken: readonly string[] },
): string {
  const headEnd = declarations[0]?.from ?? code.length;
  const clashing = [...declared];
  const head = code.slice(0, headEnd).replace(IMPORT, (line, lead, alias, path, last) => {
    const name = alias?.trim() ?? last;
    if (!taken.includes(name)) return line;
    clashing.push(name);
    return `${lead}${name}${SUFFIX} "${path}"`;
  });
  const ends = names
    .filter(({ text, isMember, from }) => from >= headEnd && !isMember && clashing.includes(text))
    .map(({ to }) => to);
  const pieces = [headEnd, ...ends].map((start, index) => code.slice(start, ends[index]));
  return head + pieces.join(SUFFIX);
}

/** Gives only the tests that it changes. */
export async function avoidClashes(tests: Files, source: Files): Promise<Files> {
  const packages = [...source.values()].map(packageOf);
  const inScope = (await parseAll(tests)).filter(({ code }) => packages.includes(packageOf(code)));
  const taken = topNames(await parseAll(source));
  const declared = topNames(inScope).filter((name) => taken.includes(name));
  const texts = inScope.map((file) => [file.path, renamed(file, { declared, taken })] as const);
  return new Map(texts.filter(([path, text]) => text !== tests.get(path)));
}
