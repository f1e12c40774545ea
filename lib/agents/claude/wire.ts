import { dirname, join, relative } from "@std/path";
import { checkHooks, markdownIn, readJsonObject, skillsIn } from "../../packs/contents.ts";
import { mergeSettings } from "../../packs/merge_settings.ts";
import { entryPoints, type Pack } from "../../packs/pack.ts";
import { enabledPlugins, PLUGIN_FILE } from "../../packs/plugin.ts";
import type { AgentEvent, InitEvent } from "../../store/agent_event.ts";
import { groupBy } from "../../system/collections.ts";
import { exists, makeFolder, realPath, remove, writeJson } from "../../system/files.ts";
import { shellQuote } from "../../system/text.ts";
import type { Wired, WireRequest } from "../agent.ts";
import { serverFault, toolSafe, wireServers } from "../mcp_servers.ts";
import { copyOut, copySkills, packRoot } from "../pack_files.ts";
import { INSTRUCTION_FILES } from "./layout.ts";
import { enabled } from "./load_plugin.ts";
import { bashRule, permissionsFor } from "./permissions.ts";
import { isPackHook, markRepoHooks } from "./repo_settings.ts";

interface Expected {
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

function foldersAbove(folder: string): string[] {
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

type Hook = Pack["hooks"][string][number]["hooks"][number];

function copyEntryPoints(pack: Pack, outside: string, folder: string): void {
  copySkills({ packs: [pack], outside }, join(folder, "skills"));
  for (const kind of ["commands", "agents"] as const) {
    for (const [name, file] of Object.entries(pack[kind])) {
      copyOut(file, join(folder, kind, `${name.replaceAll(":", "/")}.md`), { pack, outside });
    }
  }
}

/** The CLI rejects a plugin's variables in a project's hook, while the scripts still read them. */
function asProjectHook(hook: Hook, root: string): Hook {
  if (hook.command === undefined) return hook;
  const values = { CLAUDE_PLUGIN_ROOT: root, CLAUDE_PLUGIN_DATA: makeFolder(`${root}.data`) };
  const variables = /\$\{(CLAUDE_PLUGIN_(?:ROOT|DATA))\}/g;
  const pairs = Object.entries(values);
  // With `args`, the CLI starts the command without a shell.
  if (Array.isArray(hook.args)) {
    const words = [hook.command, ...hook.args].map((word: string) =>
      word.replace(variables, (_, name: keyof typeof values) => values[name])
    );
    return { ...hook, command: "env", args: [...pairs.map((pair) => pair.join("=")), ...words] };
  }
  const exports = pairs.map(([name, value]) => `${name}=${shellQuote(value)}`).join(" ");
  return { ...hook, command: `export ${exports}; ${hook.command.replace(variables, "${$1:-}")}` };
}

/** A skill may look for its files where a user installs it. The CLI loads nothing from there. */
function linkInHome(pack: Pack, { outside, home }: WireRequest): void {
  if (!home || pack.install) return;
  for (const { name, declaredName, folder } of pack.skills) {
    const own = folder === pack.folder ? [name, declaredName.replaceAll("/", "-")] : [name];
    for (const link of own.map((one) => join(home, ".claude", "skills", one))) {
      makeFolder(dirname(link));
      remove(link);
      Deno.symlinkSync(join(packRoot(pack, outside), relative(pack.folder, folder)), link);
    }
  }
}

/** Copies a pack into the project's .claude/, and gives the settings that it adds there. */
function wireProject(pack: Pack, request: WireRequest): Record<string, unknown> {
  const { work, outside } = request;
  copyEntryPoints(pack, outside, join(work, ".claude"));
  linkInHome(pack, request);
  if (Object.keys(pack.hooks).length === 0) return pack.settings;
  if (pack.install) return { ...pack.settings, hooks: pack.hooks };
  const root = packRoot(pack, outside);
  const hooks = Object.entries(pack.hooks).map(([event, groups]) => [
    event,
    groups.map((group) => ({
      ...group,
      hooks: group.hooks.map((one) => asProjectHook(one, root)),
    })),
  ]);
  return { ...pack.settings, hooks: Object.fromEntries(hooks) };
}

/** Gives the folder for `--plugin-dir`. A plain folder of skills becomes a plugin on the way. */
function wirePlugin(pack: Pack, { outside }: WireRequest): string {
  const root = packRoot(pack, outside);
  if (pack.pluginName !== null) return root;
  writeJson(join(root, PLUGIN_FILE), { name: pack.name });
  copyEntryPoints(pack, outside, root);
  if (Object.keys(pack.hooks).length > 0) {
    writeJson(join(root, "hooks", "hooks.json"), { hooks: pack.hooks });
  }
  return root;
}

function pluginName(pack: Pack): string {
  return pack.pluginName ?? pack.name;
}

function typedName(pack: Pack, name: string): string {
  return pack.wiring === "plugin" ? `${pluginName(pack)}:${name}` : name;
}

/** As the CLI names a plugin's server, since the pack's texts may name its tools. */
function serverName(name: string, pack: Pack): string {
  return pack.wiring === "plugin" ? `plugin:${pluginName(pack)}:${name}` : toolSafe(name);
}

/** For each skill and command of a pack, the names that the CLI may list it under. */
function listedNames(pack: Pack): string[][] {
  const listed = pack.skills.filter((skill) => skill.listed);
  // Of a skill and a link to it, the CLI lists one.
  const skills = [...groupBy(listed, ({ folder }) => realPath(folder)).values()]
    .map((alike) => alike.flatMap(({ name, declaredName }) => [name, declaredName]));
  const commands = Object.keys(pack.commands).map((name) => [name]);
  return [...skills, ...commands].map((names) => names.map((name) => typedName(pack, name)));
}

/** The CLI reads instruction files from every folder above its own. The setting takes globs. */
function instructionsAbove(work: string): string[] {
  return foldersAbove(work).map((folder) => folder.replace(/[^\w/. \p{L}-]/gu, "?"))
    .flatMap((folder) => INSTRUCTION_FILES.map((file) => join(folder, file)));
}

function startsWithSession(byEvent: Pack["hooks"]): boolean {
  return (byEvent.SessionStart ?? []).some(({ matcher, hooks }) =>
    (!matcher || matcher === "*" || matcher.includes("startup")) &&
    hooks.length > 0
  );
}

export function wire(request: WireRequest): Wired {
  const { work, packs, deny } = request;
  const own = join(work, ".claude");
  const repoCommands = [
    ...skillsIn(join(own, "skills")).map(({ name }) => name),
    ...Object.keys(markdownIn(join(own, "commands"))),
  ];
  const plugins = packs.filter((pack) => pack.wiring === "plugin");
  const denied = [
    ...deny.folders.map((folder) => `Read(/${folder}/**)`),
    ...deny.commands.map(bashRule),
  ];
  const repoSettings = readJsonObject(join(own, "settings.json"));
  const repoHooks = checkHooks(repoSettings.hooks, "the task's .claude/settings.json");
  const settings = mergeSettings(
    { ...repoSettings, hooks: markRepoHooks(repoHooks, packs) },
    ...packs.map((pack) => pack.wiring === "plugin" ? pack.settings : wireProject(pack, request)),
    { permissions: { deny: denied } },
  );
  // A plugin that a pack switches on is a pack of the config's, and comes by its folder.
  delete settings.enabledPlugins;
  delete settings.extraKnownMarketplaces;
  writeJson(join(own, "settings.json"), settings);

  const expected = {
    work,
    plugins: plugins.map(pluginName),
    managedPlugins: enabledPlugins(request.managed ?? {}),
    startHooks: packs.filter(({ hooks }) => startsWithSession(hooks)).length,
    // A project's skills are linked in the home too, and some of them are never listed.
    known: [...repoCommands, ...packs.flatMap(entryPoints)],
    entryPoints: packs.flatMap(listedNames),
  };
  // Not in settings.json: that may be part of the repo, and this differs from run to run.
  const perRun = { claudeMdExcludes: instructionsAbove(work) };
  // On the command line, these outrank settings.json, which a worker with an open shell can change.
  const fixed = {
    ...perRun,
    ...enabled(expected.plugins),
    permissions: { deny: denied },
    // The CLI's own sandbox cannot start inside ours.
    sandbox: { enabled: false },
    // `SendMessage` stays within the run.
    crossSessionInbound: "refuse",
    isolatePeerMachines: true,
  };
  const servers = wireServers(request, serverName);
  const { args, env } = permissionsFor(request, Object.keys(servers));
  return {
    servers,
    settings: { ...settings, ...perRun },
    commands: Object.fromEntries([
      ...repoCommands.map((name) => [name, name]),
      ...packs.flatMap((pack) => entryPoints(pack).map((name) => [name, typedName(pack, name)])),
    ]),
    args: [
      ...plugins.flatMap((pack) => ["--plugin-dir", wirePlugin(pack, request)]),
      // A listed shell reads only in the CLI's working folders.
      ...request.shell !== "open" && exists(request.outside) ? ["--add-dir", request.outside] : [],
      ...["--settings", JSON.stringify(fixed)],
      ...args,
    ],
    env,
    isPackHook: (hook) => isPackHook(hook, packs),
    check(init, events, { resumed }): string | null {
      // The repo's own start hook must not pass for a pack's.
      const before = events.filter((event) => event.type === "hook" && isPackHook(event, packs));
      return checkSetup(expected, { init, before, resumed }) ?? serverFault(servers, init);
    },
  };
}
