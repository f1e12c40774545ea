import type { Task } from "../../bench/task.ts";
import { isCode } from "../../languages/file_kinds.ts";
import type { Span } from "../../languages/outline/grammar.ts";
import { liesIn, type Outline, partOf } from "../../languages/outline/outline.ts";
import { readOutline, wordsIn } from "../../languages/outline/read_outline.ts";
import { overlayOf } from "../../languages/overlay.ts";
import { isNamedLikeTest } from "../../languages/test_files.ts";
import { tryGit } from "../../system/git/git.ts";
import { changedPaths, treeAt } from "../../system/git/tree.ts";
import { patchedSubmission, referencePatches } from "../../workspace/solutions.ts";
import type { ShippedChange } from "../change/shipped_change.ts";

export interface ParsedFile extends Outline {
  code: string;
}

export interface ParsedChange {
  path: string;
  before: ParsedFile;
  after: ParsedFile;
}

/** The code that a change writes, parsed on both sides. */
export interface ChangedCode {
  sources: ParsedChange[];
  tests: ParsedChange[];
  /** The words of the changed source that no file or path of the base holds. */
  newWords: Set<string>;
}

interface Written {
  path: string;
  isTest: boolean;
  before: string;
  after: string;
}

/** A larger file is generated, and slow to parse. */
const MAX_CHARACTERS = 1_000_000;

async function parse(path: string, code: string): Promise<ParsedFile> {
  return { ...await readOutline(path, code), code };
}

/** One side of a source file that also holds tests, as Rust's do. */
function sideOf(file: ParsedChange, side: "source" | "tests"): ParsedChange {
  const part = ({ code, ...outline }: ParsedFile): ParsedFile => {
    const isTest = (span: Span): boolean => outline.inlineTests.some((test) => liesIn(span, test));
    const kept = partOf(outline, (span) => isTest(span) === (side === "tests"));
    return { ...kept, inlineTests: outline.inlineTests, code };
  };
  return { path: file.path, before: part(file.before), after: part(file.after) };
}

/** The words of a file's names and strings. */
export function wordsOf({ names, strings }: Outline): string[] {
  return [...names, ...strings].flatMap(({ text }) => wordsIn(text));
}

async function absentWords(
  sources: readonly ParsedChange[],
  { gitDir, base }: { gitDir: string; base: string },
): Promise<Set<string>> {
  const { paths } = await treeAt(gitDir, base);
  const known = new Set([...paths, ...sources.map(({ before }) => before.code)].flatMap(wordsIn));
  const words = sources.flatMap(({ path, after }) => [...wordsIn(path), ...wordsOf(after)]);
  const absent = new Set(words.filter((word) => !known.has(word)));
  if (absent.size === 0) return absent;
  const grep = ["grep", "-h", "-o", "-w", "-I", "-F", "-f", "-", base];
  const found = await tryGit(gitDir, grep, { input: [...absent].join("\n") });
  for (const word of wordsIn(found.stdout)) absent.delete(word);
  return absent;
}

async function parseAll(
  files: readonly Written[],
  repo: { gitDir: string; base: string },
): Promise<ChangedCode> {
  const sources = [];
  const tests = [];
  for (const { path, isTest, before, after } of files) {
    if (after.length > MAX_CHARACTERS) continue;
    const file = { path, before: await parse(path, before), after: await parse(path, after) };
    const hasBoth = file.after.inlineTests.length > 0 && !isNamedLikeTest(path);
    if (hasBoth) {
      sources.push(sideOf(file, "source"));
      tests.push(sideOf(file, "tests"));
    } else if (isTest) tests.push(file);
    else sources.push(file);
  }
  return { sources, tests, newWords: await absentWords(sources, repo) };
}

/** A change is read for its drafts and again for its tests, and parsing is slow. */
const parsed = new WeakMap<ShippedChange, Map<string, ChangedCode>>();

export async function codeOfChange(
  change: ShippedChange,
  isTest: (path: string) => boolean,
): Promise<ChangedCode> {
  const key = change.written.filter(isTest).join("\0");
  const known = parsed.get(change)?.get(key);
  if (known) return known;
  const { base, result } = change.trees;
  const files = [];
  for (const path of change.written.filter(isCode)) {
    const [before, after] = await Promise.all([base.read(path), result.read(path)]);
    files.push({ path, isTest: isTest(path), before, after });
  }
  const code = await parseAll(files, change);
  parsed.set(change, new Map([[key, code]]));
  return code;
}

/** The first request's reference and hidden tests, as they stand. Null if it lacks either. */
export async function codeOfTask(task: Task): Promise<ChangedCode | null> {
  const [{ oracle, reference }] = task.milestones;
  if (!oracle.overlay || !reference) return null;
  using solution = await patchedSubmission(task, referencePatches(task));
  const { gitDir, base, snapshots: [solved] } = solution;
  const [before, after] = await Promise.all([treeAt(gitDir, base), treeAt(gitDir, solved)]);

  const { paths, fileOf } = overlayOf(task.root, oracle);
  const hidden = paths.filter((path) => Deno.lstatSync(fileOf(path)).isFile);
  const written = changedPaths(before, after).filter((path) => after.entries.has(path));
  const files = [];
  for (const path of new Set([...hidden, ...written].filter(isCode))) {
    const isTest = hidden.includes(path);
    const text = isTest ? Deno.readTextFileSync(fileOf(path)) : await after.read(path);
    files.push({ path, isTest, before: await before.read(path), after: text });
  }
  return await parseAll(files, solution);
}
