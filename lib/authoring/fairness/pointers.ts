// A link to an issue or a pull request would lead a worker to the commit itself.

/** Lines of a commit message that say who made it, or where it was discussed. */
const TRAILER = /^[\w-]+-(by|id|session): /i;
const ISSUE_LINK = /^(fix(es)?|close[sd]?|resolve[sd]?|refs?|see):? +(#\d+|https?:)\S*$/i;
const MERGE_LINE = /^(-{3,}$|Merge (pull|branch|remote-tracking) )/i;

const TRACKER_URL =
  /https?:\/\/[^\s)>]+\/(?:pull|issues|discussions|commit|merge_requests)\/[^\s)>]+/.source;
/** The address of a link in Markdown or reStructuredText. The link's own words stay. */
const LINK_TARGET = new RegExp(`(?<=\\])\\(${TRACKER_URL}\\)|\\s*<${TRACKER_URL}>(?=\`)`, "g");
const POINTERS = [
  new RegExp(`<?${TRACKER_URL}>?`, "g"),
  /(?:\{(?:pr|issue|ghuser|user)\}|:(?:pr|issue|ghuser|user):)`[^`]*`/g,
  /(?<![\w&"'`])#\d+\b/g,
];

/** Takes a pointer's place, so that its sentence stays whole. */
const GAP = "#…";
/** Gaps that are part of no sentence: they stand in brackets, or after its end. */
const LOOSE_GAPS = / *\((#…[\s,]*)+\)|(?<=^|[.!?])[ \t]*(#…[ \t,]*)+$/gm;

/** Some code, and Sphinx's mark before it if there is one, as in {func}`~click.echo`. */
const MARKED_CODE = /(?:\{\w+\}|:\w+:)`~?([^`]+)`|(`+)[^`]+\2/g;

export function withoutPointers(text: string): string {
  const lines = text.split(/\r?\n/).filter((line) =>
    ![TRAILER, ISSUE_LINK, MERGE_LINE].some((pattern) => pattern.test(line))
  );
  const unlinked = lines.join("\n").replace(LINK_TARGET, "");
  return POINTERS.reduce((rest, pointer) => rest.replace(pointer, GAP), unlinked)
    .replace(LOOSE_GAPS, "")
    .replace(MARKED_CODE, (whole, name) => name ? `\`${name}\`` : whole)
    .replace(/[ \t]+$/gm, "")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}
