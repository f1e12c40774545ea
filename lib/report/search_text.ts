import {
  type ActivityDifference,
  extraUsd,
  type StageDifference,
} from "../analysis/comparison/breakdown.ts";
import type { Config } from "../bench/config.ts";
import { candidateConfig, type Tested } from "../campaign/improve/candidates.ts";
import { holdoutUses } from "../campaign/improve/holdout.ts";
import type { Findings, Search } from "../campaign/improve/search.ts";
import type { Campaign } from "../run/plan/campaign.ts";
import { outPath } from "../store/out_folder.ts";
import type { Candidate } from "../store/search.ts";
import { columns, dollars } from "../system/text.ts";
import { listed, percent, plural, points, times } from "../system/wording.ts";
import { stageName } from "./figures.ts";

const UNKNOWN = "–";
/** Of the activities and the stages in which a candidate saved. */
const MOST_SOURCES = 3;

function ratioText(ratio: number | null | undefined): string {
  return typeof ratio === "number" ? times(ratio) : UNKNOWN;
}

function changeText({ kind, name, without, effort }: Candidate): string {
  if (kind === "edit") return name;
  return kind === "effort" ? `effort ${effort}` : listed(without, 3);
}

/** Every candidate, with its figures on the holdout or else why it did not get there. */
export function triedText(
  { candidates, tested }: Findings,
  { out }: Pick<Campaign, "out">,
): string {
  const hasScreen = candidates.some(({ screen }) => screen);
  const isCutsOnly = candidates.every(({ without }) => without.length > 0);
  const rows = candidates.map((candidate) => {
    const { decision, bill_ratio, cost_ratio, difference } = tested.find(({ name }) =>
      name === candidate.name
    ) ?? {};
    const { screen, without, dropped } = candidate;
    return [
      `${without.length > 0 && !isCutsOnly ? "without " : ""}${changeText(candidate)}`,
      ...hasScreen
        ? [
          screen?.pairs
            ? `${ratioText(screen.bill_ratio)}, ${points(screen.difference)} points`
            : UNKNOWN,
        ]
        : [],
      decision?.verdict ?? (dropped ? "dropped" : "not tested"),
      `${decision?.pairs ?? UNKNOWN}`,
      ratioText(bill_ratio),
      ratioText(cost_ratio),
      typeof difference === "number" ? `${points(difference)} points` : UNKNOWN,
    ];
  });
  const head = [
    isCutsOnly ? "without" : "candidate",
    ...hasScreen ? ["screen"] : [],
    "verdict",
    "pairs",
    "bill",
    "typical run",
    "passes",
  ];
  return [
    ...rows.length > 0 ? [columns([head, ...rows])] : [],
    ...hasScreen
      ? [
        "The screen is a few runs on the open tasks, and shows nothing. The other figures are of the held-out ones.",
      ]
      : [],
    ...candidates.filter(({ dropped }) => dropped).map((one) =>
      `Dropped ${changeText(one)}: ${one.dropped}.`
    ),
    ...tested.length > 0 ? [`The report is ${outPath(out, "report")}`] : [],
  ].join("\n");
}

/** What a search takes, with the keys of `--json`. */
export interface SearchForecast {
  /** Before the holdout: the config's own runs and the screen, at most. */
  open_runs: number;
  /** For one finalist: if every pair is a tie, and in most decisions. */
  holdout_runs: { fewest: number; ample: number };
  usd_per_run: number | null;
}

export function outlookLines(
  search: Pick<Search, "campaign" | "split" | "request">,
  forecast: SearchForecast,
): string[] {
  const { campaign, request: { budgetUsd } } = search;
  const { open_runs, holdout_runs: { fewest, ample }, usd_per_run: price } = forecast;
  const { open, holdout } = search.split!;
  const uses = holdoutUses(campaign, search.split!);
  const lines = [
    `The proposer learns from ${
      plural(open.length, "open task")
    }. The newest ${holdout.length} are held out to test what it finds.`,
    ...uses > 0
      ? [
        `They have tested ${plural(uses, "finalist")} so far, so each new one needs more evidence.`,
      ]
      : [],
    `A search takes up to ${open_runs} runs on the open tasks, the proposer's session, and ${fewest} to ${ample} runs for a verdict.`,
  ];
  if (price === null) {
    const most = (runs: number): string => dollars(budgetUsd / (open_runs + runs));
    return [
      ...lines,
      `${dollars(budgetUsd)} is ample if a run costs ${
        most(ample)
      }, and too little if it costs over ${
        most(fewest)
      }. No run shows a price yet; --usd-per-run gives a guess.`,
    ];
  }
  const [least, enough] = [fewest, ample].map((runs) => (open_runs + runs) * price);
  const outlook = budgetUsd < least
    ? `warning: ${
      dollars(budgetUsd)
    } may not reach a verdict. Nothing is lost if it runs out: raise it to go on.`
    : `${dollars(budgetUsd)} ${
      budgetUsd < enough ? "can show a clear gain, and may run out on a doubtful one" : "is ample"
    }.`;
  return [
    ...lines,
    `At ${dollars(price)} a run, that is ${dollars(least)} to ${dollars(enough)}.`,
    outlook,
  ];
}

function sourcesText(parts: readonly (ActivityDifference | StageDifference)[]): string {
  return parts.filter((part) => extraUsd(part) < 0).sort((a, b) => extraUsd(a) - extraUsd(b)).slice(
    0,
    MOST_SOURCES,
  )
    .map((part) =>
      `${dollars(-extraUsd(part))} in ${"activity" in part ? part.activity : stageName(part)}`
    ).join(", ");
}

function changeOf(ratio: number): string {
  const size = percent(Math.abs(1 - ratio));
  return size === percent(0) ? "the same" : `${size} ${ratio < 1 ? "lower" : "higher"}`;
}

/** The change, its verdict, and where the saving came from. */
export function winnerText(whole: Config, winner: Tested): string {
  const { name, decision: { verdict, pairs }, bill_ratio, difference, reason, diff, effort } =
    winner;
  const { without } = candidateConfig(whole, winner);
  const entry = JSON.stringify({ extends: whole.name, ...effort ? { effort } : { without } });
  const bill = bill_ratio === null ? "" : `, and its bill was ${changeOf(bill_ratio)}`;
  const sources = [["activity", winner.by_activity], ["stage", winner.by_stage]] as const;
  return [
    diff?.trimEnd() ?? `${JSON.stringify(name)}: ${entry}`,
    "",
    ...reason ? [`The proposer's reason: ${reason}`] : [],
    `Use ${name}: it is ${verdict}. In ${
      plural(pairs, "pair")
    } on tasks that the search never saw, its pass rate differed by ${
      points(difference!)
    } points${bill}.`,
    ...sources.filter(([, parts]) => verdict === "cheaper" && sourcesText(parts)).map((
      [view, parts],
    ) => `By ${view}, the mean run saved ${sourcesText(parts)}.`),
    "An estimate at such a stop tends to exaggerate, and no test sees your team's conventions. Read the change before you use it.",
  ].join("\n");
}
