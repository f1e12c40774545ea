import { basename, dirname, join, resolve } from "@std/path";
import type { Agent } from "../../agents/agent.ts";
import { PLUGIN_HOST } from "../../agents/registry.ts";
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
import { groupBy } from "../../system/collections.ts";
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
  for (const file of agent.layout.settings ?? []) {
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
  return agent.layout.rivals?.find((file) => exists(join(work, file))) ??
    agent.layout.instructionsFile;
}

/** These files and all that they import, each once. None lies outside `root`. */
function withImports(files: readonly string[], root: string): string[] {
  const found = new Set<string>();
  const add = (path: string): void => {
    const file = realPath(path);
    if (found.has(file) || !isInside(file, realPath(root)) || !statOf(file)?.isFile) return;
    found.add(file);
    for (const [, imported] of readUserText(file).matchAll(IMPORT)) {
      add(resolve(dirname(path), imported));
    }
  };
  files.forEach(add);
  return [...found];
}

async function namedFiles(agent: Agent, work: string): Promise<string[]> {
  const { instructions, namedInstructions } = agent.layout;
  const named = (await settingsFiles(agent, work))
    .flatMap(({ settings }) => namedInstructions?.(settings) ?? []);
  return filesMatching(work, [...instructions, ...named]);
}

/** Every file of the work copy that the agent may load as instructions, each once. */
export async function instructionFiles(agent: Agent, work: string): Promise<string[]> {
  return withImports(await namedFiles(agent, work), work);
}

/** The lines of the instructions that the agent does load, to compare with another agent's. */
export async function loadedLines(agent: Agent, work: string): Promise<string[]> {
  const { rivals = [], followsImports } = agent.layout;
  const isHidden = (file: string): boolean =>
    rivals.slice(0, Math.max(0, rivals.indexOf(basename(file))))
      .some((rival) => exists(join(dirname(file), rival)));
  const named = (await namedFiles(agent, work)).filter((file) => !isHidden(file));
  const files = withImports(named, work)
    .filter((file) => followsImports || named.map(realPath).includes(file));
  return files.flatMap((file) => readUserText(file).split("\n"))
    .map((line) => line.replace(IMPORT, "").trim()).filter(Boolean);
}

/** The text of instruction files and of their imports, for an agent that follows none. */
export function flatInstructions(files: readonly string[], root: string): string {
  return withImports(files, root).map((file) => readUserText(file).trim()).join("\n\n");
}

/**
 * Claude Code's instruction files among a repo's paths, by the folder that they are for, where that
 * folder has none that this agent reads. Claude Code itself reads the other agents' AGENTS.md.
 */
export function unreadInstructions(agent: Agent, paths: readonly string[]): Map<string, string[]> {
  if (agent === PLUGIN_HOST) return new Map();
  const { rivals = [], followsImports, instructions } = agent.layout;
  const own = [
    agent.layout.instructionsFile,
    ...rivals.slice(0, rivals.indexOf(agent.layout.instructionsFile)),
  ];
  const files = paths.filter(globMatcher(PLUGIN_HOST.layout.instructions));
  const byFolder = groupBy(files, (path) => dirname(path.replace(/(^|\/)\.claude\/.*/, "$1file")));
  // One that follows imports makes as much of any of its files as Claude Code would.
  const served = followsImports ? paths.filter(globMatcher(instructions)).map(dirname) : [];
  const hasOwn = (folder: string): boolean =>
    served.includes(folder) || own.some((name) => paths.includes(join(folder, name)));
  return new Map([...byFolder].filter(([folder]) => !hasOwn(folder)));
}

/** Gives the agent the repo's instructions under the name that it reads. */
export function shareInstructions(agent: Agent, work: string): void {
  if (agent === PLUGIN_HOST) return;
  for (const [folder, files] of unreadInstructions(agent, walk(work, (path) => path === ".git"))) {
    // The rules come after the main file, as they do for Claude Code.
    const inOrder = files.toSorted((a, b) => a.split("/").length - b.split("/").length);
    const text = flatInstructions(inOrder.map((path) => join(work, path)), work);
    writeAtomic(join(work, folder, agent.layout.instructionsFile), `${text}\n`);
  }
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
