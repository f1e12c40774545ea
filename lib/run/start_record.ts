import { join } from "@std/path";
import { toolSafe } from "../agents/mcp_servers.ts";
import { pluginTools } from "../agents/pack_files.ts";
import type { Config } from "../bench/config.ts";
import type { Task } from "../bench/task.ts";
import { callsModel } from "../packs/contents.ts";
import { entryPoints, type Pack, packWarnings } from "../packs/pack.ts";
import { FORMAT, type Meta, type StageRules } from "../store/meta.ts";
import { StoredRun } from "../store/stored_run.ts";
import { draftPath, jsonText, readTextIfAny, remove } from "../system/files.ts";
import { hashValue } from "../system/hash.ts";
import { VERSION } from "../system/version.ts";
import { writeTogether } from "../system/write_together.ts";
import type { Claim } from "./claim.ts";
import type { RunSpec } from "./plan/plan_run.ts";
import type { Prepared } from "./prepare.ts";
import { refersTo } from "./setup/references.ts";

/** Each of a pack's skills and commands that names other skills, with those. */
function namedSkills(pack: Pack): [string, string[]][] {
  const pages = [
    ...pack.skills.map(({ name, folder }) => [name, join(folder, "SKILL.md")]),
    ...Object.entries(pack.commands),
  ];
  return pages.flatMap(([caller, file]): [string, string[]][] => {
    const text = readTextIfAny(file) ?? "";
    const named = pack.skills.map(({ name }) => name)
      .filter((name) =>
        name !== caller && text.includes(name) && refersTo(text, { kind: "skill", name })
      );
    return named.length > 0 ? [[caller, named]] : [];
  });
}

function hookRules(packs: readonly Pack[]): Pick<StageRules, "pack_hooks" | "model_hook_packs"> {
  return {
    pack_hooks: Object.fromEntries(packs.map(({ name, hooks }) => [name, Object.keys(hooks)])),
    model_hook_packs: packs.filter(({ hooks }) => Object.values(hooks).some(callsModel))
      .map(({ name }) => name),
  };
}

/** What the ledger needs to give each call to a stage. */
function stageRulesFor(task: Task, config: Config, packs: readonly Pack[]): StageRules {
  const designSkills = packs.flatMap((pack) => pack.designSkills);
  const designCommands = config.flow.flatMap(({ design, command }) =>
    design && command ? [command] : []
  );
  const phaseBySkill = packs
    .flatMap((pack) => Object.entries(pack.phases))
    .flatMap(([phase, skills]) => skills.map((skill) => [skill, phase]));
  const packBySkill = packs.flatMap((pack) => {
    const skills = [...entryPoints(pack), ...pack.registers ?? []];
    return skills.map((skill) => [skill, pack.name]);
  });
  // Claude Code puts a plugin's name before that of its server.
  const packByServer = packs.flatMap((pack) =>
    Object.keys(pack.mcpServers)
      .flatMap((name) => [name, `plugin:${pack.pluginName ?? pack.name}:${name}`])
      .map((name) => [toolSafe(name), pack.name])
  );
  const packByTool = packs.flatMap((pack) => pluginTools(pack).map((tool) => [tool, pack.name]));
  return {
    source: task.source,
    design_skills: [...new Set([...designSkills, ...designCommands])],
    phases: Object.fromEntries(phaseBySkill),
    skill_packs: Object.fromEntries(packBySkill),
    helper_skills: Object.fromEntries(
      packs.flatMap(({ name, helperSkills }) => helperSkills ? [[name, helperSkills]] : []),
    ),
    named_skills: Object.fromEntries(
      packs.filter((pack) => !pack.helperSkills).flatMap(namedSkills),
    ),
    ...hookRules(packs),
    test_command: task.testCommand,
    server_packs: packByServer.length > 0 ? Object.fromEntries(packByServer) : undefined,
    tool_packs: packByTool.length > 0 ? Object.fromEntries(packByTool) : undefined,
    roles: config.roles ?? {},
  };
}

/** For each fact that only the brief has, the requirements that it gives away. */
function revealsOf(task: Task): Meta["reveals"] {
  const requirements = task.milestones.flatMap((milestone) => milestone.requirements);
  const revealedBy = (fact: string): string[] =>
    requirements.filter(({ facts }) => facts.includes(fact)).map(({ id }) => id);
  return Object.fromEntries(task.brief.hiddenIds.map((fact) => [fact, revealedBy(fact)]));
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
