import { groupBy } from "../analysis/collections.ts";
import type { Condition } from "../analysis/summaries/conditions.ts";
import type { Results } from "../analysis/results.ts";
import { spendOf } from "../analysis/warnings.ts";
import { plural } from "../analysis/wording.ts";
import { money, type Table, trimmed } from "./table.ts";

export function excludedTables({ excluded }: Results): Table[] {
  return trimmed({
    title: "Runs left out",
    note: `${plural(excluded.length, "run")}, in no rate or mean, spent ${spendOf(excluded)}.`,
    head: ["run", "status", "cause", "$", "PO $"],
    words: 3,
    rows: excluded.map((
      run,
    ) => [run.id, run.status, run.cause ?? "", money(run.usd), money(run.usd_po)]),
  });
}

export function conditionTables({ conditions }: Results): Table[] {
  const describe = ({ name, values }: Condition): string =>
    `${name}: ${
      values.map(({ value, runs }) =>
        values.length > 1 ? `${value} (${plural(runs, "run")})` : value
      ).join(" or ")
    }`;
  return trimmed({
    title: "Versions and hashes",
    head: ["of", "what"],
    words: 2,
    rows: [...groupBy(conditions, ({ scope }) => scope)].map((
      [scope, all],
    ) => [scope || "all runs", all.map(describe).join("; ")]),
  });
}
