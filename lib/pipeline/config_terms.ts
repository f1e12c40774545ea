import type { Config } from "../bench/config.ts";
import type { PackManifest } from "../bench/pack_schema.ts";
import type { Task } from "../bench/task.ts";
import { entryPoints, type Pack } from "../packs/pack.ts";
import type { StageRules } from "../runs/meta.ts";
import { hashValue } from "../system/hash.ts";

export function stageRulesFor(task: Task, config: Config, packs: readonly Pack[]): StageRules {
  const designCommands = config.flow.flatMap((stage) =>
    stage.design && stage.command ? [stage.command] : []
  );
  return {
    source: task.source,
    design_skills: [...new Set([...packs.flatMap((pack) => pack.designSkills), ...designCommands])],
    phases: Object.fromEntries(
      packs.flatMap((pack) =>
        Object.entries(pack.phases).flatMap(([phase, skills]) =>
          skills.map((skill) => [skill, phase])
        )
      ),
    ),
    skill_packs: Object.fromEntries(
      packs.flatMap((pack) =>
        [...entryPoints(pack), ...pack.registers ?? []].map((name) => [name, pack.name])
      ),
    ),
    roles: config.roles ?? {},
  };
}

/** What of a config reaches the worker or the PO. Its label, rules and rehearsal notes do not. */
export function flowHash(config: Config, packs: readonly PackManifest[]): string {
  const flow = config.flow.map(({ command, prompt, design, optional }) => ({
    command,
    prompt,
    design,
    optional,
  }));
  const { allow, disallow, dropDeny, poNote, instructions, command, primaryAgent } = config;
  const wiring = packs.map((
    { name, wiring, setupFiles, install, dependenciesAsOf, env, opencodePlugin },
  ) => (
    {
      name,
      wiring: config.wiring?.[name] ?? wiring,
      setupFiles,
      install,
      dependenciesAsOf,
      env,
      opencodePlugin,
    }
  ));
  return hashValue({
    flow,
    allow,
    disallow,
    dropDeny,
    poNote,
    instructions,
    command,
    primaryAgent,
    wiring,
  });
}
