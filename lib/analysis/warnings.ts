import { known, sum } from "../stats/summary.ts";
import { dollars } from "../system/text.ts";
import type { Cell } from "./summaries/cells.ts";
import { count, distinct, groupBy } from "./collections.ts";
import type { Compared } from "./comparison/compare.ts";
import type { Condition } from "./summaries/conditions.ts";
import type { CostBasis, Dataset, Excluded, Run } from "./dataset/dataset.ts";
import { listed, plural } from "./wording.ts";

export interface Warning {
  kind: string;
  text: string;
}

interface Findings {
  dataset: Dataset;
  basis: CostBasis;
  baseline: string;
  cells: readonly Cell[];
  compared: readonly Compared[];
  conditions: readonly Condition[];
}

/** Worker and PO together, as in `$1.20` or `at least $1.20`. */
export function spendOf(runs: readonly Pick<Excluded, "usd" | "usd_po">[]): string {
  if (runs.every((run) => run.usd === null && !run.usd_po)) return "an unknown amount";
  const total = dollars(sum(known(runs.flatMap((run) => [run.usd, run.usd_po]))));
  return runs.some((run) => run.usd === null) ? `at least ${total}` : total;
}

/** Weaknesses of single runs: each is a test that gives details, or null, and what follows from it. */
function runChecks(
  basis: CostBasis,
): [kind: string, details: (run: Run) => string[] | null, text: string][] {
  const some = (items: string[] | undefined): string[] | null => items?.length ? items : null;
  const when = (isSo: unknown): string[] | null => isSo ? [] : null;
  return [
    ["caps", (run) => some(run.caps), "Caps were hit, which binds slow workflows more"],
    [
      "pack-unused",
      (run) =>
        some(
          Object.entries(run.stored?.score.workflow.packs_fired ?? {}).flatMap(([p, fired]) =>
            fired ? [] : [p]
          ),
        ),
      "A pack loaded and never fired, so the run shows little of its workflow",
    ],
    [
      "po-volunteered",
      (run) =>
        some(run.stored?.score.po.facts.filter((fact) => !fact.asked).map((fact) => fact.id)),
      "The PO volunteered facts that nobody asked for, which may have given requirements away",
    ],
    [
      "po-fallback",
      (run) => when(run.stored?.score.po.fallbacks),
      "A heuristic stood in for the PO",
    ],
    [
      "early-coding",
      (run) => some(run.stored?.score.workflow.early_coding.map(({ stage }) => stage)),
      "Coding began in a stage meant for design, which moves cost between stages",
    ],
    [
      "isolation",
      (run) => when(run.stored?.score.isolation === "policy"),
      "Isolation was by policy only, with no sandbox between the worker and the answers",
    ],
    ["flagged", (run) => some(run.stored?.score.flags), "The harness flagged something"],
    [
      "cost-unknown",
      (run) => when(run[basis] === null),
      "Cost is unknown, and left out of means and ratios",
    ],
    [
      "cost-lower-bound",
      (run) => when(run.usd_is_lower_bound),
      "A call was cut off or not counted, so the cost is a lower bound",
    ],
  ];
}

function runWarnings({ dataset, basis }: Findings): Warning[] {
  const byConfig = [...groupBy(dataset.runs, (run) => run.config)];
  return runChecks(basis).flatMap(([kind, detailsOf, text]) => {
    const places = byConfig.flatMap(([config, runs]) => {
      const found = runs.map(detailsOf).filter((details): details is string[] => details !== null);
      const details = listed(distinct(found.flat()), 4);
      return found.length === 0
        ? []
        : [`${config} in ${found.length} of ${runs.length}${details && ` (${details})`}`];
    });
    return places.length === 0 ? [] : [{ kind, text: `${text}: ${places.join("; ")}.` }];
  });
}

function designWarnings({ cells, compared, baseline }: Findings): Warning[] {
  const warnings: Warning[] = [];
  const warn = (kind: string, names: string[], text: (names: string) => string): void => {
    if (names.length > 0) warnings.push({ kind, text: text(listed(names)) });
  };
  const tasks = [...groupBy(cells, (cell) => cell.task)];
  warn(
    "ceiling",
    cells.filter((cell) => cell.config === baseline && cell.passes === cell.n).map((cell) =>
      cell.task
    ),
    (names) =>
      `Ceiling: ${baseline} passed every run of ${names}, so nothing can do better there. Add harder tasks.`,
  );
  warn(
    "floor",
    tasks.filter(([, all]) => all.length > 1 && all.every((cell) => cell.passes === 0)).map((
      [task],
    ) => task),
    (names) => `Floor: no run passed ${names}, so quality cannot be told apart there.`,
  );
  warn(
    "unpaired",
    tasks.filter(([, all]) => compared.length > 0 && all.every((cell) => cell.config !== baseline))
      .map(([task]) => task),
    (names) => `${baseline} has no scored run of ${names}, so runs there count toward no verdict.`,
  );
  // Simulated: 2 runs against 10 give a false verdict on cost 10% of the time, and 3 against 10 give 6%.
  const isLopsided = (a: number, b: number): boolean => a > 1 && a < 5 && b > 2 * a;
  warn(
    "lopsided",
    compared.filter(({ pairs }) =>
      count(
        pairs,
        ({ candidate: c, baseline: b }) =>
          isLopsided(c.length, b.length) || isLopsided(b.length, c.length),
      )
    ).map(({ comparison }) => comparison.config),
    (names) =>
      `A few runs stand against many for ${names}, where the interval on cost is too narrow. Even out the reps.`,
  );
  return warnings;
}

/** Configs are compared task by task, since one task may need more of what is refused than another. */
function denialWarnings({ cells }: Findings): Warning[] {
  const counted = cells.filter(({ denials }) => denials !== null);
  const places = [...groupBy(counted, ({ task }) => task)]
    .filter(([, same]) => distinct(same.map(({ denials }) => denials)).length > 1)
    .map(([task, same]) => {
      const means = same.map(({ config, denials }) => `${config} ${Number(denials?.toFixed(2))}`);
      return `${task} (${means.join(", ")})`;
    });
  if (places.length === 0) return [];
  const text =
    "Configs differ in denied tool calls a run, so the shell's rules hindered some more than others: " +
    `${listed(places, 4)}. \`flowbench show\` lists a run's denials.`;
  return [{ kind: "denials", text }];
}

function exclusionWarnings({ dataset }: Findings): Warning[] {
  return [...groupBy(dataset.excluded, (run) => run.status)].map(([status, runs]) => {
    const names = runs.map(({ id, cause }) => status === "damaged" ? `${id} (${cause})` : id);
    return {
      kind: status === "damaged" ? "damaged" : "excluded",
      text: `Left out as ${status}: ${plural(runs.length, "run")} that spent ${spendOf(runs)}: ${
        listed(names)
      }.`,
    };
  });
}

function conditionWarnings({ conditions, basis }: Findings): Warning[] {
  return conditions
    .filter(({ name, values }) =>
      values.length > 1 && (name !== "price table" || basis === "usd_list")
    )
    .map(({ name, scope, values }) => {
      const spread = values.map(({ value, runs, configs }) =>
        `${value} (${plural(runs, "run")} of ${listed(configs, 4)})`
      );
      return {
        kind: "conditions",
        text: `Runs differ in ${name}${scope && ` for ${scope}`}: ${listed(spread, 4)}.`,
      };
    });
}

/** All that weakens the result. */
export function warningsOf(findings: Findings): Warning[] {
  return [designWarnings, conditionWarnings, denialWarnings, runWarnings, exclusionWarnings]
    .flatMap((find) => find(findings));
}
