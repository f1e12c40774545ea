import { times } from "../../system/wording.ts";
import { ratioInterval } from "../measures/ratio.ts";
import { type Compared, type Comparison, measuresOf } from "./comparison.ts";
import { newTaskSentence } from "./new_task.ts";

/** Each measure's sentence under its name, and the notes that go with them. */
export interface Sentences {
  [measure: string]: string | string[];
  asides: string[];
}

function timeNote({ time, confidence }: Comparison): string[] {
  if (time.ratio === null) return [];
  return [`Time: ${times(time.ratio)} (${ratioInterval(time, confidence)}).`];
}

function capNote({ comparison: { capped }, context, pairs }: Compared): string[] {
  if (capped.candidate + capped.baseline === 0) return [];
  const shares = (["candidate", "baseline"] as const).map((side) => {
    const runs = pairs.flatMap((pair) => pair[side]);
    return `${capped[side]}/${runs.length} of ${context[side]}`;
  });
  return [`Runs that hit a cap: ${shares.join(", ")}.`];
}

function withheldNote({ config, withheld }: Comparison): string[] {
  if (withheld.length === 0) return [];
  return [
    `The runs that are known favour ${config} on ${withheld.join(" and ")}, but that does not ` +
    "hold with all that is missing read against it: runs with no score, costs that are unknown " +
    "or lower bounds, and a baseline that ran on other days.",
  ];
}

/** `runsNeeded` is a last note, on the runs that would settle the comparison. */
export function sentencesOf(compared: Compared, runsNeeded: string | null): Sentences {
  const { comparison, context } = compared;
  const measures = measuresOf(comparison);
  const inconclusive = measures.filter(({ result }) => result.verdict === "inconclusive")
    .filter(({ measure }) => !comparison.withheld.includes(measure.name));
  const sentences = measures.map(({ measure, result }) => [
    measure.name,
    measure.sentence(result, context),
  ]);
  const asides = [
    ...withheldNote(comparison),
    ...measures.flatMap(({ measure, result }) => measure.caveats?.(result) ?? []),
    ...comparison.new_task ? [newTaskSentence(comparison.new_task)] : [],
    ...timeNote(comparison),
    ...capNote(compared),
    ...inconclusive.flatMap(({ measure, result }) => measure.whyInconclusive?.(result) ?? []),
  ];
  if (runsNeeded !== null) asides.push(runsNeeded);
  return { ...Object.fromEntries(sentences), asides };
}
