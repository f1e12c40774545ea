import type { CodeFinding } from "../finding.ts";
import { type ChangedFile, newLineTest } from "../work/change.ts";
import type { WorkerCommit } from "../work/work.ts";
import { ISO_DATE, sampleLines, saysWhoOrWhen } from "./attribution.ts";

export interface Behaviour {
  name: string;
  patterns: readonly string[];
}

/** Something that the worker wrote and that can be cited. */
export interface DecisionRecord {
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
