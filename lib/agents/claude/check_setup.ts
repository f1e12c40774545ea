import { dirname, join } from "@std/path";
import type { AgentEvent, InitEvent } from "../../store/agent_event.ts";
import { exists } from "../../system/files.ts";

export interface Expected {
  work: string;
  plugins: string[];
  /** These may load or not. */
  managedPlugins: string[];
  /** How many of the packs have a hook that runs as a session starts. */
  startHooks: number;
  /** For each skill and command, the names that it may be listed under. */
  entryPoints: string[][];
  /** The repo's own skills and commands. */
  known: string[];
}

export function foldersAbove(folder: string): string[] {
  return dirname(folder) === folder ? [] : [dirname(folder), ...foldersAbove(dirname(folder))];
}

function isForeignPlugin(plugin: string, { plugins, managedPlugins }: Expected): boolean {
  return !plugins.includes(plugin) && !managedPlugins.includes(plugin);
}

/**
 * Built-in skills differ by version and account, so a skill is foreign by where it comes from, not
 * by a list.
 */
function isForeign(skill: string, expected: Expected): boolean {
  if ([...expected.entryPoints.flat(), ...expected.known].includes(skill)) return false;
  if (skill.includes(":")) return isForeignPlugin(skill.split(":")[0], expected);
  return [...foldersAbove(expected.work), join(dirname(expected.work), "home")]
    .some((folder) => exists(join(folder, ".claude", "skills", skill)));
}

export function checkSetup(
  expected: Expected,
  { init, before, resumed }: { init: InitEvent; before: readonly AgentEvent[]; resumed: boolean },
): string | null {
  const listed = [...init.skills ?? [], ...init.commands ?? []];
  const plugins = init.plugins ?? [];
  const errors = (init.pluginErrors ?? []).filter(({ plugin }) =>
    expected.plugins.includes(plugin)
  );
  const unlisted = expected.entryPoints.filter((names) =>
    !names.some((name) => listed.includes(name))
  );
  const faults: [string, string[]][] = [
    ["plugins with an error", errors.map(({ plugin, message }) => `${plugin} (${message})`)],
    ["plugins that did not load", expected.plugins.filter((plugin) => !plugins.includes(plugin))],
    ["foreign plugins", plugins.filter((plugin) => isForeignPlugin(plugin, expected))],
    ["skills or commands that did not load", unlisted.map(([name]) => name)],
    ["foreign skills", (init.skills ?? []).filter((skill) => isForeign(skill, expected))],
  ];
  const fault = faults.find(([, names]) => names.length > 0);
  if (fault) return `${fault[0]}: ${fault[1].join(", ")}`;
  const fired =
    before.filter((event) => event.type === "hook" && event.event === "SessionStart").length +
    (init.runningHooks ?? 0);
  return !resumed && fired < expected.startHooks ? "a pack's SessionStart hook did not fire" : null;
}
