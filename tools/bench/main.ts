// Prints each figure beside its baseline from the same run. Name benchmarks to run only those.
import { join } from "@std/path";
import { ownPath } from "../../lib/bench/embedded.ts";
import { makeFolder, remove } from "../../lib/system/files.ts";
import { tempFolder } from "../../lib/system/places.ts";
import { unknownName } from "../../lib/system/suggest.ts";
import { columns } from "../../lib/system/text.ts";
import { analyze } from "./analyze.ts";
import { decide } from "./decide.ts";
import { hours } from "./hours.ts";
import { manyRuns } from "./many_runs.ts";
import { type Context, execute, type Figure } from "./measure.ts";
import { meter } from "./meter.ts";
import { mining } from "./mining.ts";
import { reaccount } from "./reaccount.ts";
import { scoring } from "./scoring.ts";
import { startUp } from "./start_up.ts";
import { workCopy } from "./work_copy.ts";

const BENCHMARKS: Record<string, (context: Context) => Promise<Figure[]>> = {
  "start-up": startUp,
  "many-runs": manyRuns,
  "work-copy": workCopy,
  meter,
  scoring,
  reaccount,
  analyze,
  decide,
  hours,
  mining,
};

function row({ work, baseline, ours, theirs, unit = "s", goal }: Figure): string[] {
  const amount = (value: number): string => `${Number(value.toPrecision(3))} ${unit}`;
  const ratio = ours / theirs;
  return [
    work,
    amount(ours),
    baseline,
    amount(theirs),
    ratio.toFixed(2),
    `${ratio <= goal ? "meets" : "misses"} ${goal.toFixed(2)}`,
  ];
}

const names = Deno.args.length > 0 ? Deno.args : Object.keys(BENCHMARKS);
const stray = names.find((name) => !Object.hasOwn(BENCHMARKS, name));
if (stray) {
  console.error(unknownName("benchmark", stray, Object.keys(BENCHMARKS)));
  Deno.exit(2);
}
using scratch = tempFolder();
const binary = join(scratch.path, "flowbench");
console.log(
  (await execute([Deno.execPath(), "task", "-q", "compile", "--output", binary], {
    cwd: ownPath(),
  })).trim(),
);
const rows = [["work", "flowbench", "baseline", "", "ratio", "goal"]];
for (const name of names) {
  console.error(`Measuring ${name}...`);
  const folder = makeFolder(join(scratch.path, name));
  rows.push(...(await BENCHMARKS[name]({ binary, folder })).map(row));
  remove(folder);
}
console.log(columns(rows));
