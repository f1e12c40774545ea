import { basename, join } from "@std/path";
import { groupBy } from "../../analysis/collections.ts";
import { cellKey, type CostBasis, type Run, type Stored } from "../../analysis/dataset/dataset.ts";
import { plural } from "../../analysis/wording.ts";
import type { TurnRecord } from "../../runs/ledger.ts";
import { milestoneFolders, readTurns } from "../../runs/run_folder.ts";
import { money, time } from "../table.ts";
import { type Content, type Markup, markup, note } from "./markup.ts";

/** Together they keep the file small enough to open at once, and to send. */
const MOST_RUNS = 300;
const MOST_CHARACTERS = 5_000_000;
const MOST_FILE_BYTES = 200_000;
const MOST_MESSAGE_CHARACTERS = 20_000;

export const TEST_OUTPUTS = {
  "hidden.txt": "Hidden tests",
  "suite.txt": "Suite",
  "typecheck.txt": "Typecheck",
};

/** The start of a plain file. A link is not followed: it could pull any file into a report that gets forwarded. */
function readStart(path: string): string | null {
  try {
    const { isFile, size } = Deno.lstatSync(path);
    if (!isFile) return null;
    const bytes = new Uint8Array(Math.min(size, MOST_FILE_BYTES));
    const file = Deno.openSync(path);
    try {
      const read = file.readSync(bytes) ?? 0;
      const rest = read < size ? `\n[cut: ${size - read} more bytes are in ${basename(path)}]` : "";
      return new TextDecoder().decode(bytes.subarray(0, read)) + rest;
    } finally {
      file.close();
    }
  } catch {
    return null;
  }
}

// deno-lint-ignore no-control-regex
const COLOUR_CODES = /\x1b\[[\d;]*m/g;

const DIFF_HEADING = /^(diff --git|@@|\+\+\+ |--- )/;

/** Like lines share one element: a browser takes its time by elements, not by text. */
function diffLines(diff: string): Content {
  const blocks: { kind: string; text: string }[] = [];
  for (const line of diff.split(/(?<=\n)/)) {
    const kind = DIFF_HEADING.test(line) ? "heading" : line[0];
    if (blocks.at(-1)?.kind === kind) blocks.at(-1)!.text += line;
    else blocks.push({ kind, text: line });
  }
  return blocks.map(({ kind, text }) => {
    if (kind === "heading") return markup`<b>${text}</b>`;
    return kind === "+"
      ? markup`<ins>${text}</ins>`
      : kind === "-"
      ? markup`<del>${text}</del>`
      : text;
  });
}

function fileBlocks(
  { folder, meta }: Stored,
  name: string,
  format: (text: string) => Content,
): Content {
  return milestoneFolders(folder, meta).map((milestone, i) => {
    const text = readStart(join(milestone, name));
    const body = text
      ? markup`<pre>${format(text)}</pre>`
      : note(text === null ? `There is no ${name}.` : "Empty.");
    return [meta.milestones > 1 && note(`Milestone ${i + 1}`), body];
  });
}

function message(speaker: string, text: string, side: "worker" | "po"): Markup {
  const rest = text.length > MOST_MESSAGE_CHARACTERS && "\n[cut: the rest is in turns.jsonl]";
  return markup`<div class="message ${side}"><b>${speaker}</b><pre>${
    text.slice(0, MOST_MESSAGE_CHARACTERS)
  }${rest}</pre></div>`;
}

function conversation(turns: readonly TurnRecord[], basis: CostBasis): Content {
  return turns.map((turn, i) => {
    const { po } = turn;
    const facts = po?.facts.map(({ id, asked }) => `${id} (${asked ? "asked" : "volunteered"})`)
      .join(", ");
    const isRepeated = po?.reply && turns[i + 1]?.prompt.includes(po.reply);
    return [
      message(
        `Turn ${turn.turn}, ${turn.stage}: from the ${turn.source === "po" ? "PO" : turn.source}`,
        turn.prompt,
        "po",
      ),
      message(`Worker, ${money(turn[basis])}, ${time(turn.wall_s)}`, turn.text, "worker"),
      po &&
      note(
        `${po.fallback ? "A heuristic" : "The PO"} read this as: ${po.kind ?? "no answer"}.${
          facts && ` Facts given: ${facts}.`
        }`,
      ),
      po?.reply && !isRepeated && message("PO, not sent on", po.reply, "po"),
    ];
  });
}

function findings({ score }: Stored): Content {
  const { hidden, trust, conformance } = score;
  const items = [
    ...Object.entries(hidden?.requirements ?? {}).flatMap(([id, met]) =>
      met ? [] : `Failed ${id} ${hidden!.titles[id] ?? ""}`
    ),
    ...(hidden?.broken_guards ?? []).map((test) => `Broke ${test}`),
    score.suite?.green === false && "The suite is not green",
    score.typecheck === false && "The typecheck fails",
    ...score.caps.map((cap) => `Hit the cap ${cap}`),
    ...score.flags,
    ...[...trust?.weakened_findings ?? [], ...trust?.security_findings ?? []]
      .map(({ kind, file, line, detail }) =>
        `${kind} at ${file}${line === null ? "" : `:${line}`}: ${detail}`
      ),
    ...conformance.filter(({ result }) => result === "broken").map(({ rule, detail }) =>
      `Broke the rule ${rule}: ${detail}`
    ),
  ].filter(Boolean);
  return items.length > 0 &&
    markup`<ul>${items.slice(0, 100).map((item) => markup`<li>${item}`)}</ul>`;
}

function article(run: Run, id: string, basis: CostBasis): Markup {
  const stored = run.stored!;
  const tests = Object.entries(TEST_OUTPUTS).map(([name, title]) => [
    markup`<h5>${title}</h5>`,
    fileBlocks(stored, name, (text) => text.replace(COLOUR_CODES, "")),
  ]);
  return markup`<article class="run" id="${id}"><h3>${run.id}: ${
    run.passed ? "passed" : "failed"
  }</h3>
<p>${money(run[basis])}, ${time(run.wall_s)}, ${
    plural(stored.score.turns, "turn")
  }; ended: ${stored.score.end_reason}.
<a href="#${id}-diff">Diff</a> · <a href="#${id}-tests">Tests</a> · <a href="#runs">All runs</a></p>${
    findings(stored)
  }
<h4>Conversation</h4>${conversation(readTurns(stored.folder), basis)}
<section id="${id}-diff"><h4>Diff of ${run.id}</h4>${
    fileBlocks(stored, "post.diff", diffLines)
  }</section>
<section id="${id}-tests"><h4>Test output of ${run.id}</h4>${tests}</section></article>`;
}

/** Takes a failure and a pass from each cell in turn, so that a large campaign shows every kind of run. */
function byInterest(runs: readonly Run[]): Run[] {
  const groups = groupBy(runs.filter((run) => run.stored), (run) => `${cellKey(run)}${run.passed}`);
  return [...groups.values()].flatMap((group) => group.map((run, rank) => ({ run, rank })))
    .sort((a, b) => a.rank - b.rank || Number(a.run.passed) - Number(b.run.passed)).map(({ run }) =>
      run
    );
}

/** An article for each run that fits, and its anchor. Anchors are numbers, so no name ever reaches an attribute. */
export function runEvidence(
  runs: readonly Run[],
  basis: CostBasis,
): { articles: Markup[]; anchors: Map<Run, string> } {
  const articles: Markup[] = [];
  const anchors = new Map<Run, string>();
  let size = 0;
  for (const run of byInterest(runs).slice(0, MOST_RUNS)) {
    if (size > MOST_CHARACTERS) break;
    anchors.set(run, `run-${anchors.size + 1}`);
    articles.push(article(run, anchors.get(run)!, basis));
    size += articles.at(-1)!.source.length;
  }
  return { articles, anchors };
}
