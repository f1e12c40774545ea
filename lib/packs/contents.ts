import { basename, join } from "@std/path";
import { z } from "zod";
import { messageOf, UsageError } from "../system/errors.ts";
import { exists, isFolder, isInside, namesIn, walk } from "../system/files.ts";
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

export interface PackContents {
  pluginName: string | null;
  skills: Skill[];
  /** Slash commands and subagents: name to file. */
  commands: Record<string, string>;
  agents: Record<string, string>;
  /** Claude Code settings, with the plugin's hooks under `hooks`. */
  settings: Record<string, unknown>;
  hooks: z.infer<typeof hooksSchema>;
}

export const NO_CONTENTS: PackContents = {
  pluginName: null,
  skills: [],
  commands: {},
  agents: {},
  settings: {},
  hooks: {},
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

function readSkill(folder: string): Skill {
  const prompt = splitFrontMatter(readUserText(join(folder, "SKILL.md")));
  const name = basename(folder);
  return {
    name,
    declaredName: textOf(prompt, "name") ?? name,
    folder,
    listed: textOf(prompt, "user-invocable")?.toLowerCase() !== "false" &&
      !("paths" in prompt.keys),
  };
}

function isSkill(folder: string): boolean {
  return exists(join(folder, "SKILL.md"));
}

/** The folder itself if it is a skill, else the skills directly in it. */
export function skillsIn(folder: string): Skill[] {
  const folders = isSkill(folder) ? [folder] : namesIn(folder).map((name) => join(folder, name));
  return folders.filter(isSkill).map(readSkill);
}

/** As `skillsIn`. A repo may hold a skill that the agent ignores, but a pack would be measured without it. */
export function packSkillsIn(folder: string): Skill[] {
  const candidates = isSkill(folder)
    ? []
    : [folder, ...namesIn(folder).map((name) => join(folder, name))];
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

/** `opsx/apply.md` is the command `opsx:apply`. */
export function markdownIn(...folders: string[]): Record<string, string> {
  return Object.fromEntries(
    folders.filter(isFolder).flatMap((folder) =>
      walk(folder).filter((path) => path.endsWith(".md"))
        .map((path) => [path.slice(0, -3).replaceAll("/", ":"), join(folder, path)])
    ),
  );
}

/** Reads a Claude Code plugin, a `.claude/` folder, or a plain folder of skills. */
export function readContents(root: string): PackContents {
  const plugin = readJsonObject(join(root, ".claude-plugin", "plugin.json"));
  const declared = (key: string): string[] =>
    [plugin[key]].flat().filter((path) => typeof path === "string").map((path) =>
      join(root, path as string)
    )
      .filter((path) => isInside(path, root));
  const usual = (name: string): string[] => [join(root, name), join(root, ".claude", name)];
  const found = [...declared("skills"), ...usual("skills")].flatMap(packSkillsIn);
  const skills = [
    ...new Map((found.length > 0 ? found : packSkillsIn(root)).map((skill) => [skill.name, skill]))
      .values(),
  ];
  const { hooks: settingsHooks, ...settings } = readJsonObject(
    join(root, ".claude", "settings.json"),
  );
  const isInline = typeof plugin.hooks === "object" && !Array.isArray(plugin.hooks);
  const inlineHooks = isInline ? plugin.hooks as Record<string, unknown> : undefined;
  const hooksFile = readJsonObject(declared("hooks")[0] ?? join(root, "hooks", "hooks.json"));
  return {
    pluginName: typeof plugin.name === "string" ? plugin.name : null,
    skills,
    commands: markdownIn(...usual("commands")),
    agents: markdownIn(...usual("agents")),
    settings,
    hooks: checkHooks(hooksFile.hooks ?? inlineHooks?.hooks ?? inlineHooks ?? settingsHooks, root),
  };
}
