import { join } from "@std/path";
import { toolSafe } from "../agents/mcp_servers.ts";
import { pluginTools } from "../agents/pack_files.ts";
import type { Config } from "../bench/config.ts";
import type { Task } from "../bench/task.ts";
import { refersTo } from "./setup/references.ts";
import { callsModel } from "../packs/contents.ts";
import { entryPoints, type Pack } from "../packs/pack.ts";
import type { StageRules } from "../store/meta.ts";
import { readTextIfAny } from "../system/files.ts";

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
export function stageRulesFor(task: Task, config: Config, packs: readonly Pack[]): StageRules {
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
