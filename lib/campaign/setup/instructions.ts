import { dirname, join, resolve } from "@std/path";
import type { Agent } from "../../agents/agent.ts";
import { parseSettings, type SettingsObject, settingsText } from "../../agents/settings_file.ts";
import {
  exists,
  isInside,
  readTextIfAny,
  realPath,
  remove,
  statOf,
  walk,
  writeAtomic,
} from "../../system/files.ts";
import { globMatcher } from "../../system/globs.ts";
import { readUserText } from "../../system/user_text.ts";

/** With `@PATH`, one instruction file brings in another. */
const IMPORT = /(?<=^|\s)@(\S+\.md)\b/g;

function filesMatching(work: string, globs: readonly string[]): string[] {
  const isWanted = globMatcher(globs);
  return walk(work, (path) => path === ".git").filter(isWanted).map((path) => join(work, path));
}

/** The agent's settings files in the work copy. They have been trimmed, so each can be read. */
async function settingsFiles(
  agent: Agent,
  work: string,
): Promise<{ path: string; settings: SettingsObject }[]> {
  const files = [];
  for (const file of agent.repoSettings ?? []) {
    const path = join(work, file.path);
    const text = file.loaded ? readTextIfAny(path) : null;
    const settings = text === null ? null : await parseSettings(path, text);
    if (settings && isInside(realPath(dirname(path)), realPath(work))) {
      files.push({ path, settings });
    }
  }
  return files;
}

/** The file to add instructions to. A new one could hide the repo's own, or be hidden by it. */
export function fileInForce(agent: Agent, work: string): string {
  return agent.layout.rivals?.find((file) => exists(join(work, file))) ?? agent.instructionsFile;
}

/** Every file of the work copy that the agent would load as instructions, each once. */
export async function instructionFiles(agent: Agent, work: string): Promise<string[]> {
  const { instructions, namedInstructions } = agent.layout;
  const named = (await settingsFiles(agent, work))
    .flatMap(({ settings }) => namedInstructions?.(settings) ?? []);
  const found = new Set<string>();
  const add = (path: string): void => {
    const file = realPath(path);
    if (found.has(file) || !isInside(file, realPath(work)) || !statOf(file)?.isFile) return;
    found.add(file);
    for (const [, imported] of readUserText(file).matchAll(IMPORT)) {
      add(resolve(dirname(path), imported));
    }
  };
  filesMatching(work, [...instructions, ...named]).forEach(add);
  return [...found];
}

/**
 * Takes the repo's instructions out of a work copy. A file that only a setting or an import names,
 * such as a README, stays, and is no longer named.
 */
export async function removeInstructions(agent: Agent, work: string): Promise<void> {
  const { instructions, instructionKeys = [] } = agent.layout;
  for (const file of filesMatching(work, instructions)) remove(file);
  for (const { path, settings } of await settingsFiles(agent, work)) {
    if (!instructionKeys.some((key) => key in settings)) continue;
    for (const key of instructionKeys) delete settings[key];
    writeAtomic(path, await settingsText(path, settings));
  }
}
