import { toolSafe } from "../agents/mcp_servers.ts";
import type { Config } from "../bench/config.ts";
import type { Task } from "../bench/task.ts";
import { entryPoints, type Pack } from "../packs/pack.ts";
import type { StageRules } from "../runs/meta.ts";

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
  return {
    source: task.source,
    design_skills: [...new Set([...designSkills, ...designCommands])],
    phases: Object.fromEntries(phaseBySkill),
    skill_packs: Object.fromEntries(packBySkill),
    server_packs: packByServer.length > 0 ? Object.fromEntries(packByServer) : undefined,
    roles: config.roles ?? {},
  };
}
