// What the runs of a folder with decisions count toward.

import { distinct } from "../../system/collections.ts";
import { listed, plural } from "../../system/wording.ts";
import type { Compared, Deviation } from "../comparison/comparison.ts";
import type { Titles } from "../comparison/titles.ts";
import { type Dataset, type Run, type Stored, storedOf } from "../dataset/dataset.ts";
import { changedInputs, type FrozenInputs, inputsOfRun } from "../frozen_inputs.ts";
import { spendOf, type Warning } from "../summaries/warnings.ts";
import type { Replayed } from "./replay.ts";

function runsRead({ pairs }: Compared): Run[] {
  return pairs.flatMap(({ candidate, baseline }) => [...candidate, ...baseline]);
}

/**
 * The runs that began before any `decide`. How many came after depended on their outcomes,
 * which the fixed tests do not allow for.
 */
export function beforeDecisions(dataset: Dataset): Dataset {
  const first = dataset.decided?.[0];
  if (first === undefined) return dataset;
  const isEarlier = ({ stored }: Run): boolean =>
    stored?.meta.tag === dataset.tag &&
    Date.parse(stored.meta.started_at) < Date.parse(first.registered_at);
  return { ...dataset, runs: dataset.runs.filter(isEarlier), excluded: [] };
}

export function decisionDeviations(replayed: Replayed): Deviation[] {
  const { inputs, tag } = replayed.terms;
  // The stored runs of `--since` may be of a config as it once was, but not of other tasks.
  const heldFor = ({ meta }: Stored): FrozenInputs =>
    meta.tag === tag ? inputs : { tasks: inputs.tasks, packs: {} };
  const changes = storedOf(runsRead(replayed))
    .flatMap((run) => changedInputs(heldFor(run), inputsOfRun(run)));
  return distinct(changes).map((change) => ({
    text: `${change}, in the decision on ${replayed.decision.config}.`,
    voids: true,
  }));
}

export function unreadWarnings(dataset: Dataset, compared: readonly Compared[]): Warning[] {
  if (!dataset.decided?.length) return [];
  const read = new Set(compared.flatMap(runsRead));
  const unread = dataset.runs.filter((run) => !read.has(run));
  if (unread.length === 0) return [];
  const text = `In the tables but in no verdict: ${plural(unread.length, "run")} that spent ` +
    `${spendOf(unread)}, outside the pairs that \`decide\` read: ` +
    `${listed(unread.map(({ id }) => id), 3)}.`;
  return [{ kind: "unread", text }];
}

export function leftOutWarnings({ decided = [] }: Dataset, titles: Titles): Warning[] {
  const texts = decided.flatMap(({ left_out = [] }) => left_out).map(({ task, config, reason }) =>
    `Left out for every config: ${titles.task(task)}. With ${titles.arm(config)}, ${reason}.`
  );
  return distinct(texts).map((text) => ({ kind: "answer-in-reach", text }));
}
