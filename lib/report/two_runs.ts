// Two runs side by side, for the report and for `show RUN RUN`.

import type { CostBasis, Run } from "../analysis/dataset/dataset.ts";
import { FAILURE_WORDS } from "../store/failure.ts";
import { sourceMatcher } from "../store/source_files.ts";
import { StoredRun } from "../store/stored_run.ts";
import { byName, distinct } from "../system/collections.ts";
import { hunksAsText, readPatch } from "../system/git/diff.ts";
import { listed } from "../system/wording.ts";
import { type Block, type Inline, section, type Table } from "./document.ts";
import { money, NONE, show, time } from "./figures.ts";
import { readExcerpt } from "./sections/excerpt.ts";

/** Both have folders. */
export type TwoRuns = readonly [Run, Run];

function verdictTag(isGood: boolean, [good, bad]: [string, string]): Inline {
  return { kind: "tag", tone: isGood ? "good" : "bad", text: isGood ? good : bad };
}

/** A row for each requirement that either run missed. */
function requirementRows(runs: TwoRuns): Inline[][] {
  const oracles = runs.map((run) => run.stored!.score.hidden);
  const missed = oracles.flatMap((hidden) =>
    Object.keys(hidden?.requirements ?? {}).filter((id) => !hidden!.requirements[id])
  );
  return distinct(missed).sort(byName).map((id) => [
    `${id} ${oracles.find((hidden) => hidden?.titles[id])?.titles[id] ?? ""}`,
    ...oracles.map((hidden) => {
      const isMet = hidden?.requirements[id];
      return isMet === undefined ? NONE : verdictTag(isMet, ["met", "missed"]);
    }),
  ]);
}

export function twoRunsTable(runs: TwoRuns, basis: CostBasis): Table {
  const row = (
    label: string,
    textOf: (run: Run) => Inline,
  ): Inline[] => [label, ...runs.map(textOf)];
  const factsOf = (run: Run): string[] => run.stored!.score.po.facts.map(({ id }) => id);
  const rows = [
    row("result", (run) => verdictTag(run.passed, ["passed", "failed"])),
    row("why", ({ failure }) => failure ? FAILURE_WORDS[failure] : NONE),
    ...requirementRows(runs),
    row("facts from the PO", (run) => listed(distinct(factsOf(run))) || NONE),
    row("cost", (run) => money(run[basis])),
    row("time", (run) => time(run.wall_s)),
    row("turns", (run) => show(run.turns, String)),
  ];
  return { kind: "table", head: ["", ...runs.map(({ id }) => id)], textColumns: 3, rows };
}

function changedFiles({ stored }: Run): Map<string, string> {
  const { whole } = new StoredRun(stored!.folder, stored!.meta);
  const files = readPatch(readExcerpt(whole.paths.diff) ?? "");
  return new Map(files.map((file) => [file.path, hunksAsText(file)]));
}

/** The diffs of the files in which the runs differ, with shared source files first. */
export function twoRunsDiffs(runs: TwoRuns): Block[] {
  const diffs = runs.map(changedFiles);
  const isShared = (path: string): boolean => diffs.every((files) => files.has(path));
  const isSame = (path: string): boolean => diffs[0].get(path) === diffs[1].get(path);
  const isSource = sourceMatcher(runs[0].stored!.meta.stage_rules.source);
  const interest = (path: string): number => 2 * Number(isSource(path)) + Number(isShared(path));
  const paths = distinct(diffs.flatMap((files) => [...files.keys()]))
    .sort((a, b) => interest(b) - interest(a));
  const blocks = paths.filter((path) => !isSame(path)).map((path): Block => {
    const [left, right] = diffs.map((files, side) => {
      const change: Block = files.has(path)
        ? { kind: "diff", text: files.get(path)! }
        : { kind: "paragraph", sentences: ["Not changed."] };
      return [section(`${path} in ${runs[side].id}`, [change])];
    });
    return { kind: "columns", left, right };
  });
  const same = paths.filter(isSame);
  if (same.length === 0) return blocks;
  const sentence = `Both made the same change to ${listed(same, 12)}.`;
  return [{ kind: "paragraph", sentences: [sentence] }, ...blocks];
}
