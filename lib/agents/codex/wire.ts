import { dirname, join } from "@std/path";
import { skillsIn } from "../../packs/contents.ts";
import { writeText } from "../../system/files.ts";
import type { Wired, WireRequest } from "../agent.ts";
import { wireServers } from "../mcp_servers.ts";
import { copySkills, type PackPrompt, packPrompts, withFrontMatter } from "../pack_files.ts";
import { shellRules } from "../shell_rules.ts";
import { RULES_VARIABLE } from "../guard.ts";

/**
 * These reach the user's desktop, or go on after a turn.
 * Codex has no list of the tools that are on.
 */
const SWITCHED_OFF = [
  "browser_use",
  "browser_use_external",
  "computer_use",
  "goals",
  "in_app_local_automation",
];

/** Codex has no slash commands, so a command becomes a skill. Gives the skill's name. */
function commandAsSkill(
  command: string,
  { description, body }: PackPrompt,
  skills: string,
): string {
  const name = command.replaceAll(":", "-");
  const text = body.replaceAll(
    "$ARGUMENTS",
    () => `(the text after $${name} in the user's message)`,
  );
  writeText(join(skills, name, "SKILL.md"), withFrontMatter({ name, description }, text));
  return name;
}

function writeRole(name: string, { description, body }: PackPrompt, work: string): void {
  // A JSON string is a TOML string too.
  const lines = Object.entries({ name, description, developer_instructions: body })
    .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
  writeText(join(work, ".codex", "agents", `${name.replaceAll(":", "-")}.toml`), lines.join(""));
}

export function wire(request: WireRequest): Wired {
  const { work } = request;
  const skills = join(work, ".agents", "skills");
  copySkills(request, skills);
  const converted = packPrompts(request, "commands")
    .map(([command, prompt]) => [command, commandAsSkill(command, prompt, skills)]);
  for (const [name, prompt] of packPrompts(request, "agents")) writeRole(name, prompt, work);
  const folders = request.shell === "open" ? ["/"] : [work, join(dirname(work), "tmp")];
  const rules = { ...shellRules(request), folders };
  return {
    settings: { rules },
    commands: Object.fromEntries([
      ...skillsIn(skills).map(({ name, declaredName }) => [name, declaredName]),
      ...converted,
    ]),
    knowsNoOthers: true,
    servers: wireServers(request),
    args: SWITCHED_OFF.flatMap((name) => ["-c", `features.${name}=false`]),
    env: { [RULES_VARIABLE]: JSON.stringify(rules) },
  };
}
