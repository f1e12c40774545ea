import { known, sum } from "../../stats/summary.ts";
import { count, distinct, groupBy } from "../../system/collections.ts";
import { spentDollars } from "../../system/text.ts";
import { listed, plural } from "../../system/wording.ts";
import type { Compared } from "../comparison/comparison.ts";
import type { Titles } from "../comparison/titles.ts";
import type { CostBasis, Dataset, Run, Spend } from "../dataset/dataset.ts";
import { type Solved, taskKey } from "../dataset/load_runs.ts";
import type { Pair } from "../measures/pairing.ts";
import type { Cell } from "./cells.ts";
import type { Condition } from "./conditions.ts";

export interface Warning {
  kind: string;
  text: string;
}

interface Evidence {
  dataset: Dataset & Solved;
  basis: CostBasis;
  baseline: string;
  cells: readonly Cell[];
  compared: readonly Compared[];
  conditions: readonly Condition[];
  titles: Titles;
}

/** Worker and PO together, as in `$1.20` or `at least $1.20`. */
export function spendOf(runs: readonly Spend[]): string {
  if (runs.every((run) => run.usd === null && !run.usd_po)) return "an unknown amount";
  const total = sum(known(runs.flatMap((run) => [run.usd, run.usd_po])));
  const isLowerBound = runs.some((run) => run.usd === null || run.usd_is_lower_bound);
  return spentDollars(total, isLowerBound);
}

/** A weakness that a single run can have. */
interface RunCheck {
  kind: string;
  text: string;
  /** True, or a list of details that is not empty, if the run has the weakness. */
  find(run: Run, basis: CostBasis): boolean | string[] | undefined;
}

const RUN_CHECKS: RunCheck[] = [
  {
    kind: "caps",
    text: "Caps were hit, which binds slow workflows more",
    find: (run) => run.caps,
  },
  {
    kind: "pack-unused",
    text: "A pack loaded and never fired, so the run shows little of its workflow",
    find: (run) => {
      const fired = run.stored?.score.workflow.packs_fired ?? {};
      return Object.keys(fired).filter((pack) => !fired[pack]);
    },
  },
  {
    kind: "po-volunteered",
    text: "The PO volunteered facts that nobody asked for, which may have given requirements away",
    find: (run) => run.stored?.score.po.facts.filter((fact) => !fact.asked).map((fact) => fact.id),
  },
  {
    kind: "po-fallback",
    text: "A heuristic stood in for the PO",
    find: (run) => Boolean(run.stored?.score.po.fallbacks),
  },
  {
    kind: "early-coding",
    text: "Coding began in a stage meant for design, which moves cost between stages",
    find: (run) => run.stored?.score.workflow.early_coding.map(({ stage }) => stage),
  },
  {
    kind: "isolation",
    text: "Isolation was by policy only, with no sandbox between the worker and the answers",
    find: (run) => run.stored?.score.isolation === "policy",
  },
  {
    kind: "refused-hosts",
    text: 'The sealed network refused hosts. If a workflow needs one, add it to "hosts"',
    find: (run) => run.stored?.score.refused_hosts,
  },
  {
    kind: "flagged",
    text: "The harness flagged something",
    find: (run) => run.stored?.score.flags,
  },
  {
    kind: "cost-unknown",
    text: "Cost is unknown, and left out of means and ratios",
    find: (run, basis) => run[basis] === null,
  },
  {
    kind: "cost-lower-bound",
    text: "A call was cut off or not counted, so the cost is a lower bound",
    find: (run) => run.usd_is_lower_bound,
  },
];

function runWarnings({ dataset, basis, titles }: Evidence): Warning[] {
  const byArm = [...groupBy(dataset.runs, (run) => run.arm)];
  return RUN_CHECKS.flatMap(({ kind, text, find }) => {
    const places = byArm.flatMap(([arm, runs]) => {
      const found = runs.map((run) => find(run, basis));
      const affected = count(found, (one) => Array.isArray(one) ? one.length > 0 : one);
      if (affected === 0) return [];
      const details = listed(distinct(found.flatMap((one) => Array.isArray(one) ? one : [])), 4);
      return `${titles.arm(arm)} in ${affected} of ${runs.length}${details && ` (${details})`}`;
    });
    return places.length === 0 ? [] : [{ kind, text: `${text}: ${places.join("; ")}.` }];
  });
}

/** The tasks whose cells, taken together, pass a test. */
function tasksWhere(cells: readonly Cell[], test: (cells: Cell[]) => boolean): string[] {
  return [...groupBy(cells, (cell) => cell.task)]
    .filter(([, ofTask]) => test(ofTask))
    .map(([task]) => task);
}

/** One rep of a task always passes or always fails, so it shows neither ceiling nor floor. */
function ceilingWarnings({ cells, baseline, titles }: Evidence): Warning[] {
  const tasks = cells
    .filter((cell) => cell.config === baseline && cell.n > 1 && cell.passes === cell.n)
    .map((cell) => titles.task(cell.task));
  if (tasks.length === 0) return [];
  const text = `Ceiling: ${titles.arm(baseline)} passed every run of ${listed(tasks)}, ` +
    "so nothing can do better there. Add harder tasks.";
  return [{ kind: "ceiling", text }];
}

function floorWarnings({ cells, titles }: Evidence): Warning[] {
  const tasks = tasksWhere(
    cells,
    (ofTask) => ofTask.length > 1 && ofTask.every((cell) => cell.n > 1 && cell.passes === 0),
  );
  if (tasks.length === 0) return [];
  const text = `Floor: no run passed ${listed(tasks.map(titles.task))}, ` +
    `so quality cannot be told apart there.`;
  return [{ kind: "floor", text }];
}

function unprovenWarnings({ dataset: { runs, solved }, titles }: Evidence): Warning[] {
  if (!solved) return [];
  const keys = new Set(solved);
  const tasks = [...groupBy(runs, (run) => run.task)]
    .filter(([, ofTask]) => !ofTask.some((run) => keys.has(taskKey(run))))
    .map(([task]) => titles.task(task));
  if (tasks.length === 0) return [];
  const text =
    `Never proven solvable: ${listed(tasks)}. A failure there may be the task's fault. ` +
    "`flowbench task check --solve` tries it.";
  return [{ kind: "unproven", text }];
}

function unpairedWarnings({ cells, compared, baseline, titles }: Evidence): Warning[] {
  const tasks = tasksWhere(cells, (ofTask) => ofTask.every((cell) => cell.config !== baseline));
  if (tasks.length === 0 || compared.length === 0) return [];
  const text = `${titles.arm(baseline)} has no scored run of ${listed(tasks.map(titles.task))}, ` +
    "so runs there count toward no verdict.";
  return [{ kind: "unpaired", text }];
}

/** In simulation, 2 runs against 10 give a false verdict on cost 10% of the time, and 3 give 6%. */
function isLopsided({ candidate, baseline }: Pair<Run>): boolean {
  const fewer = Math.min(candidate.length, baseline.length);
  const more = Math.max(candidate.length, baseline.length);
  return fewer > 1 && fewer < 5 && more > 2 * fewer;
}

function lopsidedWarnings({ compared, titles }: Evidence): Warning[] {
  const arms = compared
    .filter(({ pairs }) => pairs.some(isLopsided))
    .map(({ context }) => titles.arm(context.candidate));
  if (arms.length === 0) return [];
  const text = `A few runs stand against many for ${listed(arms)}, ` +
    "where the interval on cost is too narrow. Even out the reps.";
  return [{ kind: "lopsided", text }];
}

/**
 * Arms are compared task by task, since one task may need the denied commands more than another.
 */
function denialWarnings({ cells, titles }: Evidence): Warning[] {
  const counted = cells.filter(({ denials }) => denials !== null);
  const places = [...groupBy(counted, ({ task }) => task)]
    .filter(([, ofTask]) => distinct(ofTask.map(({ denials }) => denials)).length > 1)
    .map(([task, ofTask]) => {
      const means = ofTask.map((cell) =>
        `${titles.arm(cell.config)} ${Number(cell.denials?.toFixed(2))}`
      );
      return `${titles.task(task)} (${means.join(", ")})`;
    });
  if (places.length === 0) return [];
  const text = "Configs differ in denied tool calls a run, " +
    `so the shell's rules hindered some more than others: ${listed(places, 4)}. ` +
    "`flowbench show` lists a run's denials.";
  return [{ kind: "denials", text }];
}

function exclusionWarnings({ dataset }: Evidence): Warning[] {
  return [...groupBy(dataset.excluded, (run) => run.status)].map(([status, runs]) => {
    const names = runs.map(({ id, cause }) => status === "damaged" ? `${id} (${cause})` : id);
    const leftOut = `${plural(runs.length, "run")} that spent ${spendOf(runs)}`;
    return {
      kind: status === "damaged" ? "damaged" : "excluded",
      text: `Left out as ${status}: ${leftOut}: ${listed(names)}.`,
    };
  });
}

function conditionWarnings({ conditions, basis, titles }: Evidence): Warning[] {
  return conditions
    .filter(({ values }) => values.length > 1)
    .filter(({ name }) => name !== "price table" || basis === "usd_list")
    .map(({ name, scope, values }) => {
      const spread = values.map(({ value, runs, configs }) =>
        `${value} (${plural(runs, "run")} of ${listed(configs.map(titles.arm), 4)})`
      );
      return {
        kind: "conditions",
        text: `Runs differ in ${name}${scope && ` for ${scope}`}: ${listed(spread, 4)}.`,
      };
    });
}

/** All that weakens the result. */
export function warningsOf(evidence: Evidence): Warning[] {
  return [
    ceilingWarnings,
    floorWarnings,
    unprovenWarnings,
    unpairedWarnings,
    lopsidedWarnings,
    conditionWarnings,
    denialWarnings,
    runWarnings,
    exclusionWarnings,
  ].flatMap((find) => find(evidence));
}
