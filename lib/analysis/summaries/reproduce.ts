import { basename } from "@std/path";
import type { Meta } from "../../runs/meta.ts";
import { shellQuote } from "../../system/text.ts";
import { groupBy } from "../collections.ts";
import { type Dataset, storedOf } from "../dataset/dataset.ts";
import { DEFAULT_BASELINE, type Design } from "../registration/design.ts";
import { matrixOf } from "../registration/registration.ts";

function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : shellQuote(text);
}

function flag(name: string, value: string | null | false): string {
  return value ? ` --${name} ${shellWord(value)}` : "";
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

/** Shell lines that make the same runs in the same bench, and analyze them in the same way. */
export function reproduction(dataset: Dataset, design: Design): string[] {
  const { table, rehearsal, tag } = dataset;
  const selection = (rehearsal && table === null ? " --rehearse" : "") + flag("tag", tag);
  const metas = storedOf(dataset.runs).map(({ meta }) => meta);
  const runLines = [...groupBy(metas, overrides)].flatMap(([flags, group]) => {
    const lines = matrixOf(group).flatMap(({ config, task, reps }) =>
      ranges(reps).map((rep) => `${config} ${rep} ${task}`)
    );
    return [
      `printf '%s\\n' ${lines.map(shellWord).join(" ")} > reproduce.txt`,
      `flowbench matrix reproduce.txt${flags}${selection}`,
    ];
  });
  const choices = flag("baseline", design.baseline !== DEFAULT_BASELINE && design.baseline) +
    flag("rule", design.rule !== "default" && design.rule);
  return [
    ...runLines,
    `flowbench analyze${flag("table", table && basename(table))}${selection}${choices}`,
  ];
}
