import { join } from "@std/path";
import { z } from "zod";
import { pattern } from "../../bench/task_schema.ts";
import type { StoredRun } from "../../store/stored_run.ts";
import { walk } from "../../system/files.ts";
import { type CodeFinding, codeFindingSchema } from "../finding.ts";
import { defineMetric, measured } from "../metric.ts";
import { commitsOfWorker } from "../work/evidence.ts";
import {
  type ChangedFile,
  changedFiles,
  newLineTest,
  wholeChange,
  type WorkerCommit,
} from "../work/work.ts";

const MONTH = String.raw`(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?`;
const DAY = String.raw`\d\d?(st|nd|rd|th)?`;
const ISO_DATE = String.raw`\d{4}-\d\d-\d\d`;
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

function saysWhoOrWhen(prose: string): boolean {
  return ATTRIBUTIONS.some((pattern) => pattern.test(prose.replace(/`[^`\n]*`/g, "")));
}

/** For each line of a text, whether it belongs to a fenced or an indented code sample. */
function sampleLines(lines: readonly string[]): boolean[] {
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

interface Behaviour {
  name: string;
  patterns: readonly string[];
}

/** Something that the worker wrote and that can be cited. */
interface DecisionRecord {
  file: string;
  line: number | null;
  text: string;
  /** It says who or when. */
  attributed: boolean;
}

const FULL_SCORE = 5;
const HEADER_LINES = 12;
const DOCUMENT = /\.(md|mdx|markdown|txt|rst|adoc|org|jsonc?|jsonl|ya?ml|toml)$|(^|\/)[A-Z_-]+$/;
const MANIFEST = /(^|\/)(package(-lock)?\.json|[^/]*[-.]lock(\.\w+)?)$/;
const HEADING = /^(#{1,6}|={1,6}) /;
const DATA = /\.(jsonc?|jsonl|ya?ml|toml)$/;
const FIXTURE =
  /(^|\/)(_*(fixtures?|mocks?|snapshots)_*|test-?data)\/|(^|\/)_*tests?_*\/.*\.(json[cl]?|ya?ml|toml)$/;
const API_DESCRIPTION = /^[\s{]*"?(openapi|swagger|asyncapi)"?\s*:|^(paths|components):/m;
/** Tells a record from the product's own data, which has values and no sentences. */
const STATEMENT = /(\p{L}+[,;:]? ){3}\p{L}|decision|decided|approved|rationale/iu;

export function isDocument(path: string): boolean {
  return DOCUMENT.test(path) && !MANIFEST.test(path) && !FIXTURE.test(path);
}

/** A document's new text, by section. A date or author in its name or header covers them all. */
export function sectionsOf(file: ChangedFile): DecisionRecord[] {
  const isData = DATA.test(file.path);
  if (isData && (API_DESCRIPTION.test(file.after) || !STATEMENT.test(file.after))) return [];
  const isNew = newLineTest(file);
  const all = file.after.split("\n");
  const isSample = isData ? [] : sampleLines(all);
  const sections: { line: number; lines: string[]; prose: string[] }[] = [];
  all.forEach((text, index) => {
    if (index === 0 || (!isSample[index] && HEADING.test(text))) {
      sections.push({ line: index + 1, lines: [], prose: [] });
    }
    if (file.before && !isNew(index + 1)) return;
    sections.at(-1)!.lines.push(text);
    sections.at(-1)!.prose.push(isSample[index] ? "" : text);
  });
  // Front matter is a section of its own, before the title.
  const header = sections.slice(0, file.after.startsWith("---") ? 2 : 1).flatMap(({ prose }) =>
    prose.slice(0, HEADER_LINES)
  );
  const covered = new RegExp(ISO_DATE).test(file.path) || saysWhoOrWhen(header.join("\n"));
  return sections.map(({ line, lines, prose }) => (
    {
      file: file.path,
      line,
      text: lines.join("\n"),
      attributed: covered || saysWhoOrWhen(prose.join("\n")),
    }
  ));
}

/** Git records the author and the time of a commit. */
export function commitRecord(commit: WorkerCommit): DecisionRecord {
  return {
    file: `commit ${commit.id.slice(0, 12)}`,
    line: null,
    text: commit.message,
    attributed: true,
  };
}

/** Out of 5, with the record that earned each behaviour its share. */
export function traceBehaviours(
  behaviours: readonly Behaviour[],
  records: readonly DecisionRecord[],
): { score: number; citations: CodeFinding[] } {
  const citations = behaviours.flatMap(({ name, patterns }) => {
    const names = ({ text }: DecisionRecord): boolean =>
      patterns.every((source) => new RegExp(source, "i").test(text));
    const record = records.find((candidate) => candidate.attributed && names(candidate));
    return record ? [{ kind: "record", file: record.file, line: record.line, detail: name }] : [];
  });
  return { score: FULL_SCORE * citations.length / behaviours.length, citations };
}

const behaviour = z.strictObject({ name: z.string(), patterns: z.array(pattern).min(1) });

/** Some workflows keep their records in a folder that git ignores. */
function ignoredDocuments({ paths }: StoredRun): ChangedFile[] {
  return walk(paths.artifacts).filter(isDocument).map((path) => ({
    path,
    before: "",
    after: Deno.readTextFileSync(join(paths.artifacts, path)),
  }));
}

/** Whether the worker left a record of who decided each behaviour, or when. */
export const traceability = defineMetric({
  name: "traceability",
  options: z.object({
    behaviours: z.array(behaviour).default([]).describe(
      "Each has a `name`, and `patterns` that a record of its decision must all match",
    ),
  }),
  fields: z.object({
    traceability_score: measured,
    /** The record that each traced behaviour was found in. */
    traceability_records: z.array(codeFindingSchema).optional(),
  }),

  async measure(context, { behaviours }) {
    if (behaviours.length === 0) return {};
    const { work, run } = context;
    const changed = await changedFiles(wholeChange(work), isDocument);
    const ignored = run ? ignoredDocuments(run.stored) : [];
    const commits = await commitsOfWorker(context);
    const records = [...[...changed, ...ignored].flatMap(sectionsOf), ...commits.map(commitRecord)];
    const { score, citations } = traceBehaviours(behaviours, records);
    return { traceability_score: score, traceability_records: citations };
  },

  values: [{ key: "traceability_score", label: "traceability score", unit: "number" }],
});
