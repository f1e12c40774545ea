import { join } from "@std/path";
import { splitFrontMatter, textOf } from "../packs/front_matter.ts";
import type { Pack } from "../packs/pack.ts";
import { packFiles } from "../packs/source.ts";
import { copyFiles, remove } from "../system/files.ts";
import { readUserText } from "../system/user_text.ts";

/**
 * A command or subagent that was written for Claude Code, without the keys that only that CLI
 * knows.
 */
export function readPrompt(file: string): { description: string; body: string } {
  const prompt = splitFrontMatter(readUserText(file));
  const { body } = prompt;
  return { description: textOf(prompt, "description") ?? body.split("\n")[0].slice(0, 200), body };
}

export function withFrontMatter(keys: Record<string, string>, body: string): string {
  const lines = Object.entries(keys).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  return `---\n${lines.join("\n")}\n---\n\n${body}\n`;
}

/**
 * A pack's notes to its own contributors would reach the model, and its tests would join the task's
 * suite.
 */
const NOT_INSTALLED = /^(CLAUDE\.md$|AGENTS\.md$|\.claude\/CLAUDE\.md$|tests?\/)/;

/** Copies a pack into the work copy, and gives `root`. */
export function copyPack(pack: Pack, root: string): string {
  copyFiles(pack.folder, root, packFiles(pack.folder).filter((path) => !NOT_INSTALLED.test(path)));
  return root;
}

/** Of two skills with one name, the later pack's is in force. */
export function copySkills(packs: readonly Pack[], folder: string): void {
  for (const skill of packs.flatMap((pack) => pack.skills)) {
    remove(join(folder, skill.name));
    copyFiles(skill.folder, join(folder, skill.name), packFiles(skill.folder));
  }
}

/** A warning for each pack that loses its hooks, which only Claude Code runs. */
export function hooksLeftOut(packs: readonly Pack[], agent: string): string[] {
  return packs.filter((pack) => Object.keys(pack.hooks).length > 0)
    .map((pack) =>
      `${agent} does not run the Claude Code hooks of ${pack.name}; it gets the rest of the pack`
    );
}
