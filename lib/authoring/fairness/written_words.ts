// What people wrote about a change.
import { basename } from "@std/path";
import type { Trees } from "../../languages/language.ts";
import type { Span } from "../../languages/outline/grammar.ts";
import { liesIn } from "../../languages/outline/outline.ts";
import { AS_USER, fetchFrom } from "../../system/git/fetch.ts";
import { git, isGitUrl, tryGit } from "../../system/git/git.ts";
import { changedPaths, treeAt } from "../../system/git/tree.ts";
import type { MadeCommit, ShippedChange } from "../change/shipped_change.ts";
import { type ChangedCode, type ParsedChange, wordsOf } from "./changed_code.ts";
import { fullName } from "./interface.ts";
import { paragraphsOf } from "./leaks.ts";
import { linkedIssues } from "./linked_issues.ts";
import { withoutPointers } from "./pointers.ts";

export interface WrittenWords {
  /** Oldest first. A message's body tells the cause and the design, and so is left out. */
  subjects: string[];
  issues: string[];
  changelog: string[];
  /** What the change adds to the documentation, by file or by the name that it documents. */
  documentation: { subject: string; text: string }[];
}

const MAX_MESSAGES = 10;
/** How far a fetched history is deepened, to reach where a merged branch began. */
const BRANCH_DEPTH = 200;

const PROSE = /\.(md|mdx|markdown|rst|adoc|txt)$|^[A-Z]+$/;
const CHANGELOG = /(^|\/)\.?(change|history|news|release|unreleased|upgrad)[^/]*(\/|$)/i;
/** A `.txt` file elsewhere is more often data, or a list of packages. */
const DOCUMENTATION = /\.(md|mdx|markdown|rst|adoc)$|(^|\/)(docs?\/|README)/;

async function mergedMessages(
  { gitDir, nearest: source }: ShippedChange,
  { id: commit, parent: base }: MadeCommit,
): Promise<string[]> {
  const isRemote = isGitUrl(source);
  if (isRemote && await git(gitDir, ["rev-parse", "--is-shallow-repository"]) === "true") {
    await fetchFrom(source, { into: gitDir, flags: [`--depth=${BRANCH_DEPTH}`], refs: [commit] });
  }
  const log = ["log", "-z", "--no-merges", "--no-show-signature", "--reverse", "--format=%B"];
  const range = [`--max-count=${MAX_MESSAGES}`, `${base}..${commit}`, "--"];
  const found = await tryGit(isRemote ? gitDir : source, [...log, ...range], AS_USER);
  return found.stdout.split("\0");
}

/** A merge that says nothing of its own has the subjects of the commits that it brings. */
async function subjectsOf(change: ShippedChange, commit: MadeCommit): Promise<string[]> {
  const subject = (message: string): string => withoutPointers(message).split("\n")[0];
  if (subject(commit.message) || !commit.isMerge) return [subject(commit.message)];
  return (await mergedMessages(change, commit)).map(subject);
}

/** The paragraphs and list items that a change adds to a file, or rewords. */
async function addedText({ base, result }: Trees, path: string): Promise<string> {
  const flat = (text: string): string => text.replace(/\s+/g, " ").trim();
  const old = new Set(paragraphsOf(await base.read(path)).map(flat));
  // A changeset's front matter names packages.
  const text = (await result.read(path)).replace(/^---\n[^]*?\n---\n/, "");
  return paragraphsOf(text).filter((paragraph) => !old.has(flat(paragraph))).join("");
}

/** A comment's text, without its marks and its indentation. */
export function commentText(comment: string): string {
  return comment.replace(/^\s*(\/\/[/!]?|\/\*+|\*\/|\*(?= |$)|#:?(?= |$))? ?/gm, "")
    .replace(/\s*\*\/$/, "");
}

/** The new lines of the doc strings and doc comments of the declarations that tests use. */
function addedDocComments(
  { before, after }: ParsedChange,
  used: Set<string>,
): WrittenWords["documentation"] {
  const linesOf = (text: string): string[] => commentText(text).split("\n");
  const old = new Set(before.comments.flatMap(({ text }) => linesOf(text)));
  const isBlank = (from: number, to: number): boolean =>
    from <= to && /^[\s:]*(export|type|var|const)?\s*$/.test(after.code.slice(from, to));
  // A class's doc string also stands right above its first member.
  const taken = new Set<Span>();
  return after.declarations.filter(({ isPublic }) => isPublic).flatMap((declaration) => {
    const docs = after.comments.filter((comment) =>
      liesIn(comment, declaration) && isBlank(declaration.bodyFrom, comment.from) &&
      !after.code.startsWith("#", comment.from)
    );
    let start = declaration.from;
    for (const comment of after.comments.toReversed()) {
      const trailsCode = !isBlank(after.code.lastIndexOf("\n", comment.from) + 1, comment.from);
      if (
        trailsCode || taken.has(comment) || start - comment.to > 200 || !isBlank(comment.to, start)
      ) continue;
      docs.unshift(comment);
      start = comment.from;
    }
    for (const comment of docs) taken.add(comment);
    const added = docs.flatMap(({ text }) => linesOf(text)).filter((line) => !old.has(line));
    const subject = fullName(declaration);
    return used.has(declaration.name) ? [{ subject, text: added.join("\n") }] : [];
  });
}

export async function writtenWords(
  change: ShippedChange,
  { code, isTest }: { code: ChangedCode; isTest: (path: string) => boolean },
): Promise<WrittenWords> {
  const used = new Set(code.tests.flatMap(({ after }) => wordsOf(after)));
  const documentation = code.sources.flatMap((file) => addedDocComments(file, used));
  const [subjects, issues, changelog]: string[][] = [[], [], []];
  // One commit at a time, since a joined change may have others' entries in its changelog.
  for (const commit of change.commits) {
    subjects.push(...await subjectsOf(change, commit));
    issues.push(...await linkedIssues(change.source, commit));
    const [base, result] = await Promise.all(
      [commit.parent, commit.id].map((id) => treeAt(change.gitDir, id)),
    );
    const prose = changedPaths(base, result)
      .filter((path) => PROSE.test(basename(path)) && !isTest(path));
    for (const path of prose) {
      const text = await addedText({ base, result }, path);
      if (CHANGELOG.test(path)) changelog.push(text);
      else if (DOCUMENTATION.test(path)) documentation.push({ subject: path, text });
    }
  }
  const tidy = (texts: string[]): string[] =>
    [...new Set(texts.map(withoutPointers))].filter(Boolean);
  return {
    subjects: tidy(subjects),
    issues: tidy(issues),
    changelog: tidy(changelog),
    documentation: documentation
      .map(({ subject, text }) => ({ subject, text: withoutPointers(text) }))
      .filter(({ text }) => text !== ""),
  };
}
