import type { Task } from "../bench/task.ts";
import { packWarnings } from "../packs/pack.ts";
import { FORMAT, type Meta } from "../store/meta.ts";
import { StoredRun } from "../store/stored_run.ts";
import { draftPath, jsonText, remove } from "../system/files.ts";
import { hashValue } from "../system/hash.ts";
import { VERSION } from "../system/version.ts";
import { writeTogether } from "../system/write_together.ts";
import type { Claim } from "./claim.ts";
import { stageRulesFor } from "./stage_rules.ts";
import type { RunSpec } from "./plan/plan_run.ts";
import type { Prepared } from "./prepare.ts";

/** For each fact of the brief, the requirements that it gives away. */
function revealsOf(task: Task): Meta["reveals"] {
  const requirements = task.milestones.flatMap((milestone) => milestone.requirements);
  const revealedBy = (fact: string): string[] =>
    requirements.filter(({ facts }) => facts.includes(fact)).map(({ id }) => id);
  return Object.fromEntries(task.brief.factIds.map((fact) => [fact, revealedBy(fact)]));
}

/** Makes the run's folder, which appears with its identity already in it. */
export async function startRecord(
  spec: RunSpec,
  start: { claim: Claim; prepared: Prepared; work: string },
): Promise<Meta> {
  const { campaign, config, conditions } = spec;
  const { claim, prepared, work } = start;
  const { packs } = prepared;
  const meta: Meta = {
    format: FORMAT,
    ...claim.identity,
    config: config.name,
    label: config.label ?? null,
    agent: conditions.agent,
    model: conditions.model,
    effort: conditions.effort,
    ...claim.attempt,
    rehearsal: campaign.rehearsal,
    conditions,
    conditions_hash: hashValue(conditions),
    isolation: campaign.sandbox.enforces ? "sandbox" : "policy",
    base_commit: prepared.base,
    work_path: work,
    milestones: spec.task.milestones.length,
    stage_rules: stageRulesFor(spec.task, config, packs),
    reveals: revealsOf(spec.task),
    started_at: new Date().toISOString(),
    flowbench: VERSION,
    retags: [],
  };
  const prep = [
    `base ${prepared.base}`,
    ...packs.map((pack) => `pack ${pack.name} ${pack.hash}, ${pack.wiring} wiring`),
    ...packWarnings(packs).map((warning) => `warning: ${warning}`),
  ];
  const draft = draftPath(claim.folder);
  const { paths } = new StoredRun(draft);
  try {
    await writeTogether({
      [paths.meta]: jsonText(meta),
      [paths.settings]: jsonText({ format: FORMAT, ...prepared.wired.settings }),
      [paths.prep]: prep.join("\n") + "\n",
    });
    Deno.renameSync(draft, claim.folder);
  } finally {
    remove(draft);
  }
  return meta;
}
