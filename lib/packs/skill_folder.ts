import { basename, dirname, join, relative } from "@std/path";
import { exists, isFolder, isInside, namesIn } from "../system/files.ts";
import {
  checkHooks,
  markdownIn,
  NO_CONTENTS,
  type PackContents,
  packSkillsIn,
  readJsonObject,
  readSkill,
  type Skill,
} from "./contents.ts";
import { mergeSettings } from "./merge_settings.ts";
import { extrasOf, isPlugin, pluginHooks, pluginServers } from "./plugin.ts";
import { packFiles } from "./source.ts";

/** A skill in one of these is a fixture, or another package's. */
const NOT_ITS_OWN = /(^|\/)(tests?|fixtures|node_modules)\/./;

/** The folder of every SKILL.md below `root`, at any depth, the shallowest first. */
export function skillFolders(root: string): string[] {
  const folders = packFiles(root).map((path) => join(root, path)).flatMap((path) => {
    if (basename(path) === "SKILL.md") return [dirname(path)];
    // Only a link is both in this list and a folder.
    return isFolder(path) ? packSkillsIn(path).map(({ folder }) => folder) : [];
  });
  return folders.sort((a, b) => a.split("/").length - b.split("/").length);
}

/** Whether it is a repo that is set up for Claude Code, whose other files are its own business. */
export function isProject(root: string): boolean {
  const holdsSkills = ["", ...namesIn(root)].some((name) => exists(join(root, name, "SKILL.md")));
  return isFolder(join(root, ".claude")) && !holdsSkills && !isPlugin(root);
}

/** Of two with one name, one in `.claude/skills` or `skills` counts, and else the shallower. */
function findSkills(root: string, topName: string): Skill[] {
  const usual = [join(root, ".claude", "skills"), join(root, "skills")];
  // This refuses a misspelt SKILL.md.
  [...usual, root].forEach(packSkillsIn);
  const all = skillFolders(root);
  // A SKILL.md inside a skill is one of that skill's files, unless the skill is the whole source.
  const isFileOf = (outer: string, folder: string): boolean =>
    outer !== folder && isInside(folder, outer) &&
    !(outer === root && (dirname(folder) === root || usual.some((one) => isInside(folder, one))));
  const isOwn = (folder: string): boolean =>
    !NOT_ITS_OWN.test(relative(root, folder)) && !all.some((outer) => isFileOf(outer, folder));
  const ranked = [
    ...usual.flatMap((place) => all.filter((folder) => isInside(folder, place))),
    ...isProject(root) ? [] : all,
  ];
  const byName = new Map<string, Skill>();
  for (const folder of ranked.filter(isOwn)) {
    const skill = readSkill(folder, folder === root ? topName : undefined);
    if (!byName.has(skill.name)) byName.set(skill.name, skill);
  }
  return [...byName.values()];
}

/**
 * Reads a `.claude/` folder or a folder of skills, which no CLI would load as it lies.
 * `topName` is for a skill at its top.
 */
export function readSkillFolder(root: string, topName: string): PackContents {
  const usual = (name: string): string[] => [join(root, name), join(root, ".claude", name)];
  const { hooks, ...settings } = readJsonObject(join(root, ".claude", "settings.json"));
  return {
    ...NO_CONTENTS,
    skills: findSkills(root, topName),
    commands: markdownIn(...usual("commands")),
    agents: markdownIn(...usual("agents")),
    settings,
    hooks: checkHooks(mergeSettings(pluginHooks(root), checkHooks(hooks, root)), root),
    mcpServers: pluginServers(root),
    pluginOnly: isPlugin(root) ? extrasOf(root) : [],
  };
}
