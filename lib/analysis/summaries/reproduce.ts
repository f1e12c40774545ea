import { basename } from "@std/path";
import type { Meta } from "../../runs/meta.ts";
import { shellWord } from "../../system/text.ts";
import { groupBy } from "../collections.ts";
import { type Dataset, storedOf } from "../dataset/dataset.ts";
import { DEFAULT_BASELINE, type Design } from "../registration/design.ts";
import { matrixOf } from "../registration/registration.ts";

/** Tags and model names may hold `%`, `+` and `,`, which need no quotes either. */
function argument(text: string): string {
  return shellWord(text, { alsoBare: "%+," });
}

function flag(name: string, value: string | null | false): string {
  return value ? ` --${name} ${argument(value)}` : "";
}

function overrides({ arm, config, agent, model, effort, conditions }: Meta): string {
  const ofArm = arm === config
    ? ""
    : flag("agent", agent) + flag("model", model) + flag("effort", effort);
  return ofArm + flag("shell", conditions.shell === "listed" && "listed");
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

/** Shell lines that make the same runs in the same bench, and analyze them in the same way. */
export function reproduction(dataset: Dataset, design: Design): string[] {
  const { table, rehearsal, tag } = dataset;
  const selection = (rehearsal && table === null ? " --rehearse" : "") + flag("tag", tag);
  const metas = storedOf(dataset.runs).map(({ meta }) => meta);
  const runLines = [...groupBy(metas, overrides)].flatMap(([flags, group]) => [
    `printf '%s\\n' ${matrixLines(group).map(argument).join(" ")} > reproduce.txt`,
    `flowbench matrix reproduce.txt${flags}${selection}`,
  ]);
  const source = flag("table", table && basename(table));
  const baseline = flag("baseline", design.baseline !== DEFAULT_BASELINE && design.baseline);
  const rule = flag("rule", design.rule !== "default" && design.rule);
  return [...runLines, `flowbench analyze${source}${selection}${baseline}${rule}`];
}
