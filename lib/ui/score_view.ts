import type { Score } from "../store/score.ts";
import { describeScore } from "../store/describe.ts";
import { FAILURE_WORDS } from "../store/failure.ts";
import { EXIT } from "../system/errors.ts";
import { perRunValues } from "../metrics/stored.ts";

export const REHEARSAL_NOTE =
  "A rehearsal: the model was scripted and nothing was spent, so these figures measure no workflow.";

export function exitCodeOf({ status, end_reason }: Score): number {
  if (status === "interrupted") return end_reason === "budget" ? EXIT.blocked : EXIT.interrupted;
  return { scored: EXIT.done, invalid: EXIT.failed, blocked: EXIT.blocked }[status];
}

/** What a reader should know beyond the numbers. */
function remarks(score: Score): string[] {
  const { hidden, workflow, po, flags, isolation, status, failure } = score;
  const list = (title: string, items: readonly string[]): string[] =>
    items.length > 0 ? [`${title}: ${items.join(", ")}`] : [];
  const unmet = Object.entries(hidden?.requirements ?? {}).filter(([, ok]) => !ok);
  const packs = status === "scored" ? Object.entries(workflow.packs_fired) : [];
  const unused = packs.filter(([, fired]) => !fired);
  const facts = (asked: boolean): string[] =>
    po.facts.filter((fact) => fact.asked === asked).map(({ id }) => id);
  return [
    ...failure ? [`why: it ${FAILURE_WORDS[failure]}`] : [],
    ...unmet.map(([id]) => `failed ${id} ${hidden?.titles[id] ?? ""}`),
    ...list("tests that no longer pass", hidden?.broken_guards.slice(0, 10) ?? []),
    ...list("loaded but never used", unused.map(([pack]) => pack)),
    ...list("skills that did not resolve", workflow.unresolved_skills),
    ...list("coded too early in", workflow.early_coding.map(({ stage }) => stage)),
    ...list("skipped stages", workflow.skipped_stages),
    ...list("facts that the worker asked for", facts(true)),
    ...list("facts that the PO volunteered", facts(false)),
    ...po.fallbacks > 0 ? [`the heuristic stood in for the PO in ${po.fallbacks} turns`] : [],
    ...workflow.denials > 0
      ? [`denied tool calls: ${workflow.denials}; \`flowbench show\` lists them`]
      : [],
    ...isolation === "policy" ? ["no sandbox: only deny rules guarded the oracle"] : [],
    ...list("hosts that the sealed network refused", score.refused_hosts ?? []),
    ...flags,
  ];
}

function metricLines(score: Score): string[] {
  return perRunValues(score).flatMap(({ label, value }) =>
    value === null ? [] : [`${label}: ${Number(value.toFixed(4))}`]
  );
}

export function scoreText(folder: string, score: Score): string {
  const lines = [
    `${folder}: ${describeScore(score)}`,
    ...[...remarks(score), ...metricLines(score)].map((remark) => `  ${remark}`),
  ];
  if (score.rehearsal) lines.push(REHEARSAL_NOTE);
  return lines.join("\n");
}
