import { basename } from "@std/path";
import { armsIn, DEFAULT_SAVING, type Terms } from "../../store/decisions.ts";
import type { Meta } from "../../store/meta.ts";
import { distinct, groupBy } from "../../system/collections.ts";
import { shellWord } from "../../system/text.ts";
import { type Dataset, storedOf } from "../dataset/dataset.ts";
import { DEFAULT_BASELINE, type FixedTerms, matrixOf } from "../fixed/terms.ts";
import { beforeDecisions } from "../sequential/audit.ts";

/** Tags and model names may hold `%`, `+` and `,`, which need no quotes either. */
function argument(text: string): string {
  return shellWord(text, { alsoBare: "%+," });
}

function flag(name: string, value: string | null | false): string {
  return value ? ` --${name} ${argument(value)}` : "";
}

function savingFlag({ saving }: { saving: number }): string {
  return flag("saving", saving !== DEFAULT_SAVING && String(saving));
}

function overrides({ arm, config, agent, model, effort, conditions }: Meta): string {
  const ofArm = arm === config
    ? ""
    : flag("agent", agent) + flag("model", model) + flag("effort", effort);
  return ofArm + flag("shell", conditions.shell === "listed" && "listed") +
    flag("network", !conditions.network && "open") +
    flag("hosts", conditions.hosts?.join(",") ?? null);
}

/** `1 2 3 5` as `1-3`, `5`. */
function ranges(reps: readonly number[]): string[] {
  const starts = reps.filter((rep, i) => reps[i - 1] !== rep - 1);
  const ends = reps.filter((rep, i) => reps[i + 1] !== rep + 1);
  return starts.map((start, i) => start === ends[i] ? `${start}` : `${start}-${ends[i]}`);
}

/** A matrix file names configs, not arms: the overrides are given as flags. */
function matrixLines(metas: readonly Meta[]): string[] {
  const entries = metas.map(({ config, task, rep }) => ({ arm: config, task, rep }));
  return matrixOf(entries).flatMap(({ config, task, reps }) =>
    ranges(reps).map((range) => `${config} ${range} ${task}`)
  );
}

function decideLine(terms: Terms, metas: readonly Meta[]): string {
  const arms = armsIn(terms);
  const own = metas.filter(({ arm, tag }) => arms.includes(arm) && tag === terms.tag);
  const overridden = own.find(({ arm, config }) => arm !== config) ?? own[0];
  const configs = distinct(arms.map((arm) => argument(arm.split("@")[0])));
  return `flowbench decide ${configs.join(" ")} --budget ${terms.budget_usd} ` +
    `--goal ${terms.goal} --gap ${terms.gap} --seed ${terms.seed}` + savingFlag(terms) +
    flag("keep", terms.keep?.join(",") ?? null) + flag("since", `${terms.since?.decision ?? ""}`) +
    flag("task", terms.tasks.join(",")) + (overridden ? overrides(overridden) : "");
}

/** Shell lines that make the same runs in the same bench, and analyze them in the same way. */
export function reproduction(dataset: Dataset, fixed: FixedTerms): string[] {
  const { table, rehearsal, tag } = dataset;
  const selection = (rehearsal && table === null ? " --rehearse" : "") + flag("tag", tag);
  const metasOf = ({ runs }: Dataset): Meta[] => storedOf(runs).map(({ meta }) => meta);
  const decideLines = (dataset.decided ?? [])
    .map((terms) => decideLine(terms, metasOf(dataset)) + selection);
  const byFlags = groupBy(metasOf(beforeDecisions(dataset)), overrides);
  const runLines = [...byFlags].flatMap(([flags, group]) => [
    `printf '%s\\n' ${matrixLines(group).map(argument).join(" ")} > reproduce.txt`,
    `flowbench matrix reproduce.txt${flags}${selection}`,
  ]);
  const source = flag("table", table && basename(table));
  const baseline = flag("baseline", fixed.baseline !== DEFAULT_BASELINE && fixed.baseline);
  const rule = flag("rule", fixed.rule !== "default" && fixed.rule);
  return [
    ...runLines,
    ...decideLines,
    `flowbench analyze${source}${selection}${baseline}${rule}${savingFlag(fixed)}`,
  ];
}
