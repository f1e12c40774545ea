import { distinct } from "../../system/collections.ts";
import type { Run } from "../../analysis/dataset/dataset.ts";
import { type Subject, textOf } from "./change.ts";

/** A word that is valid in code, so that a change still reads as one. */
const STAND_IN = "unnamed";

function namesOf({ stored }: Run): string[] {
  const { arm, config, agent, conditions } = stored!.meta;
  return [arm, config, agent, ...Object.keys(conditions.packs)];
}

function wholeWord(name: string): RegExp {
  const literal = name.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  return new RegExp(`(?<![\\p{L}\\d_])${literal}(?![\\p{L}\\d_])`, "giu");
}

/**
 * Gives a function that takes the names of the runs' configs, packs and agents out of a text.
 * A name that the request or the reference uses is the project's own word, and stays.
 */
export function nameRemover(runs: readonly Run[], subject: Subject): (text: string) => string {
  const known = `${subject.request}\n${textOf(subject.reference)}`;
  const patterns = distinct(runs.flatMap(namesOf))
    .sort((a, b) => b.length - a.length)
    .map(wholeWord)
    .filter((pattern) => known.search(pattern) === -1);
  return (text) => patterns.reduce((rest, pattern) => rest.replace(pattern, STAND_IN), text);
}
