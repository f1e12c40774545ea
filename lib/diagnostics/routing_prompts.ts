import { z } from "zod";
import type { Config } from "../bench/config.ts";
import { stageSchema } from "../bench/config_schema.ts";
import { readJsoncSource } from "../bench/jsonc_file.ts";
import { checkSources, errorAt } from "../bench/source.ts";
import { withoutStages } from "../bench/without.ts";
import { planRun, type RunSpec, setupOf } from "../run/plan/plan_run.ts";
import { remainderOf } from "../run/setup/leave_out.ts";
import { shortHash } from "../system/hash.ts";
import { announce } from "../system/progress.ts";
import { matchName, unknownName } from "../system/suggest.ts";
import { makeProbes, oneTurnCampaign } from "./routing_probe.ts";
import { type Choices, describeRouting, routingOf, type SkillRouting } from "./routing_rates.ts";
import type { Validation, ValidationCheck } from "./validation.ts";

const texts = z.array(z.string().trim().min(1)).default([]);

const promptsSchema = z.record(
  z.string(),
  z.strictObject({ should: texts, shouldNot: texts })
    .refine(({ should, shouldNot }) => should.length + shouldNot.length > 0, "a prompt")
    .refine(
      ({ should, shouldNot }) => !should.some((text) => shouldNot.includes(text)),
      "no prompt in both lists",
    ),
).refine((skills) => Object.keys(skills).length > 0, 'a skill, with "should" and "shouldNot"');

type Prompts = z.infer<typeof promptsSchema>;

/** The file's prompts, under the config's own spelling of each skill. */
function readPrompts(path: string, known: readonly string[]): Prompts {
  const source = readJsoncSource(path);
  const entries = Object.entries(checkSources([source], promptsSchema)).map(([typed, prompts]) => {
    const skill = matchName(typed, known);
    if (skill === undefined) throw errorAt(source, [typed], unknownName("skill", typed, known));
    return [skill, prompts];
  });
  return Object.fromEntries(entries);
}

/** A flow that sends the task alone. A rehearsal's worker loads `skills`. */
function plainFlow(skills: string[]): Config["flow"] {
  return [{ ...stageSchema.parse({ prompt: "{task}", rehearse: { skills } }), name: "task" }];
}

/** The planned run, with `text` in place of the task's prompt. */
function withPrompt(spec: RunSpec, text: string, prompts: Prompts): RunSpec {
  const { task, config, conditions } = spec;
  const due = Object.keys(prompts).filter((skill) => prompts[skill].should.includes(text));
  const milestones = task.milestones.map((milestone) => ({ ...milestone, prompt: text }));
  return {
    ...spec,
    task: { ...task, milestones },
    config: { ...config, flow: plainFlow(due) },
    conditions: { ...conditions, prompt: shortHash(text) },
  };
}

/** Each skill's recall and false alarms on the prompts of a file. */
export async function probePrompts(
  validation: Validation,
  { config, file, probes }: { config: Config; file: string; probes: number },
): Promise<{ checks: ValidationCheck[]; skills: SkillRouting[] }> {
  const { task, trials } = validation;
  const campaign = oneTurnCampaign(validation.campaign);
  const plain = { ...withoutStages(config), name: `${config.name}+prompts`, flow: plainFlow([]) };
  const spec = await planRun(campaign, { config: plain, task });
  const { parts } = await remainderOf(setupOf(spec));
  const prompts = readPrompts(file, [
    ...parts.filter(({ kind }) => kind === "skill" || kind === "command").map(({ name }) => name),
    ...spec.packs.flatMap((pack) => pack.registers ?? []),
  ]);

  const lists = Object.values(prompts).flatMap((
    { should, shouldNot },
  ) => [...should, ...shouldNot]);
  const choices: Choices = new Map(lists.map((text) => [text, []]));
  // Round by round, so that a budget cuts repeats before it cuts prompts.
  const queue = Array.from({ length: probes }, () => [...choices.keys()]).flat();
  announce(`Making ${queue.length} probes of ${config.name}...`);
  const specs = queue.map((text) => withPrompt(spec, text, prompts));
  const { probes: made, checks } = await makeProbes(specs, trials, { sameSetup: true });
  for (const [index, probe] of made.entries()) {
    if (probe?.fault) {
      checks.push({ ok: false, text: `probe ${index + 1} of ${queue.length}: ${probe.fault}` });
    } else if (probe) choices.get(queue[index])?.push(probe.skills);
  }
  const skills = Object.entries(prompts).map(([skill, own]) => routingOf(skill, own, choices));
  checks.push(...skills.map((routing) => ({ ok: true, text: describeRouting(routing) })));
  return { checks, skills };
}
