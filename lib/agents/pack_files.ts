import { dirname, join, relative } from "@std/path";
import type { Skill } from "../packs/contents.ts";
import { splitFrontMatter, textOf } from "../packs/front_matter.ts";
import { namedPaths, textOfFile } from "../packs/own_files.ts";
import type { Pack } from "../packs/pack.ts";
import { packFiles } from "../packs/source.ts";
import {
  copyFiles,
  exists,
  isFolder,
  isInside,
  makeFolder,
  realPath,
  remove,
} from "../system/files.ts";
import { readUserText } from "../system/user_text.ts";

/** The packs of a run, and the folder beside its work copy that takes their files. */
export interface PlacedPacks {
  packs: readonly Pack[];
  outside: string;
}

const ROOT_VARIABLE = /\$\{CLAUDE_PLUGIN_ROOT\}|\$CLAUDE_PLUGIN_ROOT\b/g;

/** The run's own copy of a pack, which is made when it is first asked for. */
export function packRoot(pack: Pack, outside: string): string {
  const root = join(outside, pack.name);
  if (!exists(root)) copyFiles(pack.folder, makeFolder(root), packFiles(pack.folder));
  return root;
}

/** Only a plugin's loader fills in its root. */
function withRoot(text: string, pack: Pack, outside: string): string {
  return text.replace(ROOT_VARIABLE, () => packRoot(pack, outside));
}

/** A command or subagent, without the keys that only Claude Code knows. */
export interface PackPrompt {
  description: string;
  body: string;
}

export function readPrompt(file: string): PackPrompt {
  const prompt = splitFrontMatter(readUserText(file));
  const { body } = prompt;
  return { description: textOf(prompt, "description") ?? body.split("\n")[0].slice(0, 200), body };
}

/** The commands or subagents of all the packs, by name, for a host that loads no plugin. */
export function packPrompts(
  { packs, outside }: PlacedPacks,
  kind: "commands" | "agents",
): [string, PackPrompt][] {
  return packs.flatMap((pack) =>
    Object.entries(pack[kind]).map(([name, file]): [string, PackPrompt] => {
      const { description, body } = readPrompt(file);
      return [name, { description, body: withRoot(body, pack, outside) }];
    })
  );
}

export function withFrontMatter(keys: Record<string, string>, body: string): string {
  const lines = Object.entries(keys).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  return `---\n${lines.join("\n")}\n---\n\n${body}\n`;
}

/** Copies one file of a pack to another layout, where a link within the pack would lead nowhere. */
export function copyOut(
  file: string,
  target: string,
  { pack, outside }: { pack: Pack; outside: string },
): void {
  const real = realPath(file);
  const isOwn = isInside(real, realPath(pack.folder)) && exists(real);
  makeFolder(dirname(target));
  remove(target);
  if (isOwn && isFolder(real)) return copyFiles(real, target);
  if (!isOwn && Deno.lstatSync(file).isSymlink) {
    return Deno.symlinkSync(Deno.readLinkSync(file), target);
  }
  Deno.copyFileSync(real, target);
  if (file.endsWith(".md") && textOfFile(real).includes("CLAUDE_PLUGIN_ROOT")) {
    Deno.writeTextFileSync(target, withRoot(readUserText(real), pack, outside));
  }
}

/** These would join the task's suite, or reach the model as the project's own instructions. */
const FOR_CONTRIBUTORS = /^(CLAUDE\.md$|AGENTS\.md$|\.claude\/|tests?\/)/;

/** A skill's files by their paths from its folder, with those that it names in the folders above. */
function skillFiles({ folder }: Skill, pack: Pack): string[] {
  const others = pack.skills.map((skill) => skill.folder).filter((other) => other !== folder);
  const own = packFiles(folder, (path) => others.includes(join(folder, path)));
  const pages = own.filter((path) => path.endsWith(".md") && !FOR_CONTRIBUTORS.test(path))
    .map((path) => join(folder, path));
  // A skill at the top has the source's README and changelog too, which name everything.
  const named = (folder === pack.folder ? [join(folder, "SKILL.md")] : pages)
    .flatMap((page) => namedPaths(textOfFile(page), folder, dirname(page)));
  const isNeeded = (path: string): boolean =>
    !FOR_CONTRIBUTORS.test(path) || named.some((one) => `${path}/`.startsWith(`${one}/`));
  const upward = pages
    .flatMap((page) => {
      const words = textOfFile(page).match(/\.\.\/\S+/g) ?? [];
      return namedPaths(words.join(" "), pack.folder, dirname(page));
    })
    .map((path) => join(pack.folder, path))
    .filter((file) => !isFolder(file) && !isInside(file, folder));
  return [...own.filter(isNeeded), ...upward.map((file) => relative(folder, file))];
}

/** The other skill of the pack that this one is a link to, if any. */
function originalOf({ folder }: Skill, pack: Pack): Skill | undefined {
  if (!Deno.lstatSync(folder).isSymlink) return undefined;
  return pack.skills.find((other) =>
    realPath(other.folder) === realPath(folder) && !Deno.lstatSync(other.folder).isSymlink
  );
}

/** Of two skills with one name, the later pack's is in force. */
export function copySkills({ packs, outside }: PlacedPacks, folder: string): void {
  for (const pack of packs) {
    for (const { name } of pack.skills) remove(join(folder, name));
    for (const skill of pack.skills) {
      // A link to another of the skills stays a link, so that the host sees one skill.
      const same = originalOf(skill, pack);
      if (same) {
        Deno.symlinkSync(same.name, join(makeFolder(folder), skill.name));
        continue;
      }
      for (const path of skillFiles(skill, pack)) {
        const target = join(folder, skill.name, path);
        // A file above the skill is placed only in the host's own folder, and replaces none.
        const fits = !path.startsWith("../") ||
          isInside(target, dirname(folder)) && !exists(target);
        if (fits) copyOut(join(skill.folder, path), target, { pack, outside });
      }
    }
  }
}

/** The parts of a pack that only Claude Code can run, as `without` names them. */
export function claudeOnlyParts(pack: Pack): string[] {
  const hasSettings = Object.keys(pack.settings).some((key) => key !== "$schema");
  return [
    ...Object.keys(pack.hooks).map((event) => `hook:${event}`),
    ...pack.skills.filter(({ hasHooks }) => hasHooks).map(({ name }) => `skill:${name}`),
    ...hasSettings ? ["extra:settings"] : [],
    ...pack.pluginOnly,
  ];
}

/** The tools of Claude Code's that a worker has only for the sake of this pack. */
export function pluginTools({ pluginOnly }: Pack): string[] {
  return [
    ...pluginOnly.includes("extra:lspServers") ? ["LSP"] : [],
    ...pluginOnly.includes("extra:workflows") ? ["Workflow"] : [],
  ];
}
