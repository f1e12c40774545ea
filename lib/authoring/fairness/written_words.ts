// What people wrote about a change.
import { basename } from "@std/path";
import { liesIn } from "../../languages/outline/outline.ts";
import { git, isGitUrl, tryGit } from "../../system/git.ts";
import type { ShippedChange } from "../change/shipped_change.ts";
import type { ChangedCode, ChangedFile } from "./changed_code.ts";
import { fullName } from "./interface.ts";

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

/** Lines of a commit message that say who made it, or where it was discussed. */
const TRAILER = /^[\w-]+-(by|id|session): /i;
const ISSUE_LINK = /^(fix(es)?|close[sd]?|resolve[sd]?|refs?|see):? +(#\d+|https?:)\S*$/i;
const MERGE_LINE = /^(-{3,}$|Merge (pull|branch|remote-tracking) )/i;
const REFERENCE = /(?:\{(?:pr|issue|ghuser|user)\}|:(?:pr|issue|ghuser|user):)`[^`]*`/;
const TRACKER_URL =
  /https?:\/\/[^\s)>]+\/(?:pull|issues|discussions|commit|merge_requests)\/[^\s)>]+/;
const POINTERS = [
  new RegExp(`\\(${TRACKER_URL.source}\\)`, "g"),
  new RegExp(`<?${TRACKER_URL.source}>?`, "g"),
  new RegExp(REFERENCE.source, "g"),
  /\(#\d+(, #\d+)*\)|(?<![\w&"'`])#\d+\b/g,
];

/** A text less what would lead a worker to the commit itself. */
export function withoutPointers(text: string): string {
  const lines = text.split(/\r?\n/).filter((line) =>
    ![TRAILER, ISSUE_LINK, MERGE_LINE].some((pattern) => pattern.test(line))
  );
  return POINTERS.reduce((rest, pointer) => rest.replace(pointer, ""), lines.join("\n"))
    .replace(/ +\([\s,]*\)/g, "")
    .replace(/(?:\{\w+\}|:\w+:)`~?/g, "`")
    .replace(/[ \t]+$/gm, "")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}

async function mergedMessages({ gitDir, source, base, commit }: ShippedChange): Promise<string[]> {
  const isMerge = (await git(gitDir, ["rev-parse", `${commit}^@`])).includes("\n");
  if (!isMerge) return [];
  const isRemote = isGitUrl(source);
  if (isRemote && await git(gitDir, ["rev-parse", "--is-shallow-repository"]) === "true") {
    const fetch = ["fetch", "-q", "--no-tags", `--depth=${BRANCH_DEPTH}`, "--", source, commit];
    await tryGit(gitDir, fetch, { remote: true });
  }
  const log = ["log", "-z", "--no-merges", "--no-show-signature", "--reverse", "--format=%B"];
  const range = [`--max-count=${MAX_MESSAGES}`, `${base}..${commit}`, "--"];
  const found = await tryGit(isRemote ? gitDir : source, [...log, ...range], { remote: true });
  return found.stdout.split("\0");
}

/** The runs of lines that a change adds to a file. */
async function addedText({ gitDir, base, commit }: ShippedChange, path: string): Promise<string> {
  const diff = ["--literal-pathspecs", "diff-tree", "-p", "-U0", base, commit, "--", path];
  const hunks = (await git(gitDir, diff)).split(/^@@.*\n/m).slice(1);
  const added = hunks.map((hunk) =>
    hunk.split("\n").filter((line) => line.startsWith("+")).map((line) => line.slice(1)).join("\n")
  );
  // A changeset's front matter names packages.
  return added.join("\n\n").replace(/^---\n[^]*?\n---\n/, "");
}

/** A comment's text, without its marks and its indentation. */
export function commentText(comment: string): string {
  return comment.replace(/^\s*(\/\/[/!]?|\/\*+|\*\/|\*(?= |$)|#:?(?= |$))? ?/gm, "")
    .replace(/\s*\*\/$/, "");
}

/** The new lines of the doc strings and doc comments of public declarations. */
function addedDocComments({ before, after }: ChangedFile): WrittenWords["documentation"] {
  const linesOf = (text: string): string[] => commentText(text).split("\n");
  const old = new Set(before.comments.flatMap(({ text }) => linesOf(text)));
  const isBlank = (from: number, to: number): boolean =>
    from <= to && /^[\s:]*(export|type|var|const)?\s*$/.test(after.code.slice(from, to));
  return after.declarations.filter(({ isPublic }) => isPublic).flatMap((declaration) => {
    const docs = after.comments.filter((comment) =>
      liesIn(comment, declaration) && isBlank(declaration.bodyFrom, comment.from) &&
      !after.code.startsWith("#", comment.from)
    );
    let start = declaration.from;
    for (const comment of after.comments.toReversed()) {
      if (start - comment.to > 200 || !isBlank(comment.to, start)) continue;
      docs.unshift(comment);
      start = comment.from;
    }
    const added = docs.flatMap(({ text }) => linesOf(text)).filter((line) => !old.has(line));
    return [{ subject: fullName(declaration), text: added.join("\n") }];
  });
}

export async function writtenWords(
  change: ShippedChange,
  { code, isTest }: { code: ChangedCode; isTest: (path: string) => boolean },
): Promise<WrittenWords> {
  const changelog = [];
  const documentation = code.sources.flatMap(addedDocComments);
  for (const path of change.written.filter((path) => PROSE.test(basename(path)) && !isTest(path))) {
    if (CHANGELOG.test(path)) changelog.push(await addedText(change, path));
    else if (DOCUMENTATION.test(path)) {
      documentation.push({ subject: path, text: await addedText(change, path) });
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
