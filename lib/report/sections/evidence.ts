// What the page shows of one run: its problems, conversation, diff and test output.

import { basename } from "@std/path";
import { cellKey, type CostBasis, type Run } from "../../analysis/dataset/dataset.ts";
import { metricRemarks } from "../../metrics/stored.ts";
import type { PoRecord, TurnRecord } from "../../store/ledger.ts";
import type { Score } from "../../store/score.ts";
import { RUN_FILES, StoredRun } from "../../store/stored_run.ts";
import { groupBy } from "../../system/collections.ts";
import { plural } from "../../system/wording.ts";
import { type Block, link, note, type Panel, section } from "../document.ts";
import { money, time } from "../figures.ts";
import { readExcerpt } from "./excerpt.ts";

const LONGEST_MESSAGE = 20_000;

function message(speaker: string, whole: string, side: "worker" | "user"): Block {
  const text = whole.length > LONGEST_MESSAGE
    ? `${whole.slice(0, LONGEST_MESSAGE)}\n[cut: the rest is in ${RUN_FILES.turns}]`
    : whole;
  return { kind: "message", speaker, text, isReply: side === "worker" };
}

function poBlocks(po: PoRecord, nextPrompt: string | undefined): Block[] {
  const reader = po.fallback ? "A heuristic" : "The PO";
  const reading = `${reader} read this as: ${po.kind ?? "no answer"}.`;
  const facts = po.facts.map(({ id, asked }) => `${id} (${asked ? "asked" : "volunteered"})`);
  const summary = note(facts.length > 0 ? `${reading} Facts given: ${facts.join(", ")}.` : reading);
  // A reply that was sent on shows as the next turn's prompt.
  if (!po.reply || nextPrompt?.includes(po.reply)) return [summary];
  return [summary, message("PO, not sent on", po.reply, "user")];
}

function conversationBlocks(turns: readonly TurnRecord[], basis: CostBasis): Block[] {
  return turns.flatMap((turn, i) => {
    const sender = turn.source === "po" ? "PO" : turn.source;
    return [
      message(`Turn ${turn.turn}, ${turn.stage}: from the ${sender}`, turn.prompt, "user"),
      message(`Worker, ${money(turn[basis])}, ${time(turn.wall_s)}`, turn.text, "worker"),
      ...turn.po ? poBlocks(turn.po, turns[i + 1]?.prompt) : [],
    ];
  });
}

/** Together they keep the page small enough to open at once, and to send. */
const MOST_RUNS = 300;
const MOST_CHARACTERS = 5_000_000;
const MOST_PROBLEMS = 100;

const CHECK_TITLES = { hidden: "Hidden tests", suite: "Suite", typecheck: "Typecheck" };

// deno-lint-ignore no-control-regex
const COLOUR_CODES = /\x1b\[[\d;]*m/g;

export interface EvidenceLinks {
  conversation: string;
  diff: string;
  tests: string;
}

export function panelLinks({ id }: Pick<Panel, "id">): EvidenceLinks {
  return { conversation: `#${id}`, diff: `#${id}-diff`, tests: `#${id}-tests` };
}

function problemsOf(score: Score): string[] {
  const { hidden } = score;
  const problems: string[] = [];
  for (const [id, isMet] of Object.entries(hidden?.requirements ?? {})) {
    if (!isMet) problems.push(`Failed ${id} ${hidden?.titles[id] ?? ""}`);
  }
  for (const test of hidden?.broken_guards ?? []) problems.push(`Broke ${test}`);
  if (score.suite?.green === false) problems.push("The suite is not green");
  if (score.typecheck === false) problems.push("The typecheck fails");
  for (const cap of score.caps) problems.push(`Hit the cap ${cap}`);
  problems.push(...score.flags);
  problems.push(...metricRemarks(score));
  return problems.slice(0, MOST_PROBLEMS);
}

function fileBlock(path: string, kind: "code" | "diff"): Block {
  const text = readExcerpt(path);
  if (text === null) return note(`There is no ${basename(path)}.`);
  if (text === "") return note("Empty.");
  return { kind, text: kind === "code" ? text.replace(COLOUR_CODES, "") : text };
}

/** `paths` has one file for each milestone. */
function milestoneFiles(paths: readonly string[], kind: "code" | "diff"): Block[] {
  if (paths.length === 1) return [fileBlock(paths[0], kind)];
  return paths.flatMap((path, i) => [note(`Milestone ${i + 1}`), fileBlock(path, kind)]);
}

function diffBlocks({ milestones }: StoredRun): Block[] {
  return milestoneFiles(milestones.map(({ paths }) => paths.diff), "diff");
}

function testBlocks({ milestones }: StoredRun): Block[] {
  return Object.entries(CHECK_TITLES).map(([check, title]) => {
    const logs = milestones.map((milestone) => milestone.logPath(check));
    return section(title, milestoneFiles(logs, "code"));
  });
}

function runPanel(run: Run, id: string, basis: CostBasis): Panel {
  const { folder, meta, score } = run.stored!;
  const stored = new StoredRun(folder, meta);
  const { diff, tests } = panelLinks({ id });
  const figures = `${money(run[basis])}, ${time(run.wall_s)}, ${plural(score.turns, "turn")}`;
  const menu = [link(diff, "Diff"), " · ", link(tests, "Tests"), " · ", link("#runs", "All runs")];
  const blocks: Block[] = [
    { kind: "paragraph", sentences: [`${figures}; ended: ${score.end_reason}.`, menu] },
  ];
  const problems = problemsOf(score);
  if (problems.length > 0) blocks.push({ kind: "list", items: problems });
  blocks.push(
    section("Conversation", conversationBlocks(stored.readTurns(), basis)),
    { ...section(`Diff of ${run.id}`, diffBlocks(stored)), id: `${id}-diff` },
    { ...section(`Test output of ${run.id}`, testBlocks(stored)), id: `${id}-tests` },
  );
  return { kind: "panel", id, title: `${run.id}: ${run.passed ? "passed" : "failed"}`, blocks };
}

/** A failure and a pass from each cell in turn, so that every kind of run is shown. */
function byInterest(runs: readonly Run[]): Run[] {
  const groups = groupBy(runs, (run) => `${cellKey(run)}${run.passed}`);
  return [...groups.values()]
    .flatMap((group) => group.map((run, rank) => ({ run, rank })))
    .sort((a, b) => a.rank - b.rank || Number(a.run.passed) - Number(b.run.passed))
    .map(({ run }) => run);
}

/** A panel for each run that fits on the page. */
export function evidencePanels(runs: readonly Run[], basis: CostBasis): Map<Run, Panel> {
  const panels = new Map<Run, Panel>();
  let characters = 0;
  for (const run of byInterest(runs.filter((run) => run.stored))) {
    if (panels.size === MOST_RUNS || characters > MOST_CHARACTERS) break;
    // Anchors are numbered, so that no user's text reaches an attribute.
    const panel = runPanel(run, `run-${panels.size + 1}`, basis);
    panels.set(run, panel);
    characters += JSON.stringify(panel).length;
  }
  return panels;
}
