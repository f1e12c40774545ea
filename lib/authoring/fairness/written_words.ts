// What people wrote about a change.
import { basename } from "@std/path";
import type { Trees } from "../../languages/language.ts";
import { liesIn, type Span } from "../../languages/outline/outline.ts";
import { fetchFrom } from "../../system/git/fetch.ts";
import { git, isGitUrl, tryGit } from "../../system/git/git.ts";
import type { ShippedChange } from "../change/shipped_change.ts";
import type { ChangedCode, ParsedChange } from "./changed_code.ts";
import { fullName } from "./interface.ts";
import { paragraphsOf } from "./leaks.ts";
import { withoutPointers } from "./pointers.ts";

export interface WrittenWords {
  /** The commit's own message, then those of the commits that it merges, oldest first. */
  messages: string[];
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

async function mergedMessages(change: ShippedChange): Promise<string[]> {
  const { gitDir, nearest: source, base, commit, isMerge } = change;
  if (!isMerge) return [];
  const isRemote = isGitUrl(source);
  if (isRemote && await git(gitDir, ["rev-parse", "--is-shallow-repository"]) === "true") {
    await fetchFrom(source, { into: gitDir, flags: [`--depth=${BRANCH_DEPTH}`], refs: [commit] });
  }
  const log = ["log", "-z", "--no-merges", "--no-show-signature", "--reverse", "--format=%B"];
  const range = [`--max-count=${MAX_MESSAGES}`, `${base}..${commit}`, "--"];
  const found = await tryGit(isRemote ? gitDir : source, [...log, ...range], { remote: true });
  return found.stdout.split("\0");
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

/** The new lines of the doc strings and doc comments of public declarations. */
function addedDocComments({ before, after }: ParsedChange): WrittenWords["documentation"] {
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
      if (taken.has(comment) || start - comment.to > 200 || !isBlank(comment.to, start)) continue;
      docs.unshift(comment);
      start = comment.from;
    }
    for (const comment of docs) taken.add(comment);
    const added = docs.flatMap(({ text }) => linesOf(text)).filter((line) => !old.has(line));
    return [{ subject: fullName(declaration), text: added.join("\n") }];
  });
}

export async function writtenWords(
  change: ShippedChange,
  { code, isTest }: { code: ChangedCode; isTest: (path: string) => boolean },
): Promise<WrittenWords> {
  const { trees } = change;
  const changelog = [];
  const documentation = code.sources.flatMap(addedDocComments);
  for (const path of change.written.filter((path) => PROSE.test(basename(path)) && !isTest(path))) {
    if (CHANGELOG.test(path)) changelog.push(await addedText(trees, path));
    else if (DOCUMENTATION.test(path)) {
      documentation.push({ subject: path, text: await addedText(trees, path) });
    }
  }
  const tidy = (texts: string[]): string[] =>
    [...new Set(texts.map(withoutPointers))].filter(Boolean);
  return {
    messages: tidy([change.message, ...await mergedMessages(change)]),
    changelog: tidy(changelog),
    documentation: documentation
      .map(({ subject, text }) => ({ subject, text: withoutPointers(text) }))
      .filter(({ text }) => text !== ""),
  };
}
