import { groupBy } from "../../system/collections.ts";
import type { Condition } from "../../analysis/summaries/conditions.ts";
import { plural } from "../../system/wording.ts";
import { FILES, section, type TopSection } from "../document.ts";
import { oneLine } from "../draw/text.ts";
import type { ReportInput } from "./input.ts";
import { foldedIfMany, measuredTable } from "./tables.ts";

function conditionText({ name, values }: Condition): string {
  if (values.length === 1) return `${name}: ${values[0].value}`;
  const counted = values.map(({ value, runs }) => `${value} (${plural(runs, "run")})`);
  return `${name}: ${counted.join(" or ")}`;
}

export function reproduceSection(input: ReportInput): TopSection {
  const { results } = input;
  const byScope = [...groupBy(results.conditions, ({ scope }) => scope)];
  const versions = measuredTable({
    title: input.hasManyTasks ? undefined : "Versions and hashes",
    head: ["of", "what"],
    textColumns: 2,
    rows: byScope.map(([scope, conditions]) => {
      return [scope || "all runs", conditions.map(conditionText).join("; ")];
    }),
  });
  const commands = results.reproduce.map(oneLine).join("\n");
  return {
    kind: "section",
    id: "reproduce",
    title: "Reproduce",
    formats: FILES,
    blocks: [
      ...foldedIfMany(input, "Versions and hashes", versions),
      section("Commands", [{ kind: "code", text: commands }]),
    ],
  };
}
