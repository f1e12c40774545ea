const MONTH = String.raw`(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?`;
const DAY = String.raw`\d\d?(st|nd|rd|th)?`;
export const ISO_DATE = String.raw`\d{4}-\d\d-\d\d`;
const DATE = String
  .raw`(${ISO_DATE}|\d{4}/\d\d/\d\d|${DAY} (of )?${MONTH},? \d{4}|${MONTH} ${DAY},? \d{4})`;
const LABEL = "(date|dated|created|updated|timestamp)(_?(at|on))?";
const APPROVAL = "(approved|accepted|agreed|confirmed|decided|answered|reviewed|signed.off)";
/** "Was confirmed by…" reports a decision. "Must be confirmed by…" only states a rule. */
const HAPPENED = String
  .raw`(?<!\b(be|being|is|are|gets?|once|when|until|unless|if|not)\s+(\w+ly\s+|only\s+)?)\b`;
const OWNER = "(product.owner|PO|stakeholders?)";
const NOBODY = String
  .raw`(the|an?|tests?|default|e-?mail|mail|sms|text|phone|post|link|code|hand|status|json|http)\b`;

/** A date counts only where it dates the record: an example of a request has dates too. */
const ATTRIBUTIONS = [
  String.raw`^\W*${DATE}|^#.*${DATE}`,
  String.raw`(^|[^\w\s])\s*((last|decision) )?${LABEL}\b.{0,20}${DATE}`,
  String.raw`\b${LABEL}\W{0,2}:.{0,20}${DATE}`,
  String.raw`${HAPPENED}${APPROVAL}(_?(at|on))?\b.{0,20}${DATE}`,
  String.raw`${HAPPENED}${APPROVAL}[\W_]{1,3}(by|with)[^\w\n]+(the )?(?!${NOBODY})\p{L}`,
  String.raw`\b(is|are) ${APPROVAL} (by|with) (the )?${OWNER}\b`,
  String.raw`^\W*(authors?|actor|deciders?|approvers?)\W*:\W*\p{L}`,
  String.raw`\b${OWNER}\W{1,3}(has )?(${APPROVAL}|said|chose|asked)\b`,
].map((source) => new RegExp(source, "imu"));

export function saysWhoOrWhen(prose: string): boolean {
  return ATTRIBUTIONS.some((pattern) => pattern.test(prose.replace(/`[^`\n]*`/g, "")));
}

/** For each line of a text, whether it belongs to a fenced or an indented code sample. */
export function sampleLines(lines: readonly string[]): boolean[] {
  let fence = "";
  let indented = false;
  let inList = false;
  return lines.map((line, index) => {
    const mark = /^\s*(`{3,}|~{3,}(?=\s*\w*$))/.exec(line)?.[1] ?? "";
    const followsBlank = !lines[index - 1]?.trim();
    if (fence) {
      if (mark.startsWith(fence)) fence = "";
      return true;
    }
    // Right below a line of text, tildes underline a title.
    if (mark && (mark.startsWith("`") || followsBlank || !line.endsWith("~"))) fence = mark;
    if (fence || !line.trim()) return fence !== "";
    if (/^\S/.test(line)) inList = /^([-*+]|\d+[.)]) /.test(line);
    // In a list, indented text goes on with its item, unless it looks like code.
    indented = /^( {4}|\t)/.test(line) &&
      (indented || (followsBlank && (!inList || /[{}=]|":/.test(line))));
    return indented;
  });
}
