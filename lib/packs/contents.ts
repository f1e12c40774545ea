import { basename, join } from "@std/path";
import { z } from "zod";
import type { McpServers } from "../bench/mcp_schema.ts";
import { messageOf, UsageError } from "../system/errors.ts";
import { exists, isFolder, namesIn, walk } from "../system/files.ts";
import { readUserText } from "../system/user_text.ts";
import { matchName } from "../system/suggest.ts";
import { splitFrontMatter, textOf } from "./front_matter.ts";

export interface Skill {
  name: string;
  /** The name in its front matter, which some CLIs list in place of the folder's. */
  declaredName: string;
  folder: string;
  /** False for skills that a CLI loads without listing them at start. */
  listed: boolean;
  /** Its front matter has hooks, which only Claude Code runs. */
  hasHooks: boolean;
}

export const hooksSchema = z.record(
  z.string(),
  z.array(z.looseObject({
    matcher: z.string().optional(),
    hooks: z.array(
      z.looseObject({
        type: z.string(),
        command: z.string().optional(),
        async: z.boolean().optional(),
      }),
    ),
  })),
);

/** The CLI reports no run of such a hook. It shows only in the CLI's total. */
export function callsModel(groups: PackContents["hooks"][string]): boolean {
  return groups.some(({ hooks }) =>
    hooks.some(({ type }) => type === "prompt" || type === "agent")
  );
}

export interface PackContents {
  pluginName: string | null;
  skills: Skill[];
  /** Slash commands and subagents: name to file. */
  commands: Record<string, string>;
  agents: Record<string, string>;
  /** Claude Code settings, less the hooks. */
  settings: Record<string, unknown>;
  hooks: z.infer<typeof hooksSchema>;
  mcpServers: McpServers;
  /** The files of MCP servers that come packed, which no run can start. */
  serverBundles: string[];
  /** The parts, as `without` names them, that work only in a plugin of Claude Code's. */
  pluginOnly: string[];
  /** What looks like a part in its source and is not loaded, by its path. */
  leftOut: string[];
}

export const NO_CONTENTS: PackContents = {
  pluginName: null,
  skills: [],
  commands: {},
  agents: {},
  settings: {},
  hooks: {},
  mcpServers: {},
  serverBundles: [],
  pluginOnly: [],
  leftOut: [],
};

/** The CLI ignores a malformed file in silence, so we must not. */
export function readJsonObject(path: string): Record<string, unknown> {
  if (!exists(path)) return {};
  try {
    return { ...JSON.parse(readUserText(path)) };
  } catch (error) {
    throw new UsageError(
      `${path} is not valid JSON (${messageOf(error)}). Fix it, or the agent would ignore it.`,
    );
  }
}

/** One malformed hook makes the CLI drop a whole settings file, in silence. */
export function checkHooks(hooks: unknown, owner: string): PackContents["hooks"] {
  const parsed = hooksSchema.safeParse(hooks ?? {});
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw new UsageError(
    `${owner}: ${["hooks", ...path].join(".")}: ${message}. Fix it, or the agent would ignore it.`,
  );
}

export function readSkill(folder: string, name: string = basename(folder)): Skill {
  const prompt = splitFrontMatter(readUserText(join(folder, "SKILL.md")));
  return {
    name,
    declaredName: textOf(prompt, "name") ?? name,
    folder,
    listed: textOf(prompt, "user-invocable")?.toLowerCase() !== "false" &&
      !("paths" in prompt.keys),
    hasHooks: "hooks" in prompt.keys,
  };
}

function isSkill(folder: string): boolean {
  return exists(join(folder, "SKILL.md"));
}

/** The folder itself if it is a skill, else the skills directly in it. */
export function skillsIn(folder: string): Skill[] {
  const folders = isSkill(folder) ? [folder] : namesIn(folder).map((name) => join(folder, name));
  return folders.filter(isSkill).map((one) => readSkill(one));
}

/**
 * As `skillsIn`, but refuses a misspelt SKILL.md: the pack would be measured without that skill.
 */
export function packSkillsIn(folder: string): Skill[] {
  if (isSkill(folder)) return skillsIn(folder);
  const candidates = [folder, ...namesIn(folder).map((name) => join(folder, name))];
  for (const other of candidates.filter((candidate) => !isSkill(candidate))) {
    const misspelt = matchName("SKILL.md", namesIn(other));
    if (misspelt) {
      throw new UsageError(
        `${join(other, misspelt)}: rename it to SKILL.md, or the agent would ignore it.`,
      );
    }
  }
  return skillsIn(folder);
}

/** The files below the folders that have this ending, by name. `opsx/apply.md` is `opsx:apply`. */
export function filesIn(folders: readonly string[], ending: RegExp): Record<string, string> {
  const files: Record<string, string> = {};
  for (const folder of folders.filter(isFolder)) {
    for (const path of walk(folder).filter((path) => ending.test(path))) {
      files[path.replace(ending, "").replaceAll("/", ":")] = join(folder, path);
    }
  }
  return files;
}

export function markdownIn(...folders: string[]): Record<string, string> {
  return filesIn(folders, /\.md$/);
}
