import { dirname, join } from "@std/path";
import { checkHooks, markdownIn, readJsonObject, skillsIn } from "../../packs/contents.ts";
import { mergeSettings } from "../../packs/merge_settings.ts";
import { entryPoints, type Pack } from "../../packs/pack.ts";
import { packFiles } from "../../packs/source.ts";
import { copyFiles, makeFolder, remove, writeJson } from "../../system/files.ts";
import type { Wired, WireRequest } from "../agent.ts";
import { serverFault, toolSafe, wireServers } from "../mcp_servers.ts";
import { copyPack } from "../pack_files.ts";
import { checkSetup, foldersAbove } from "./check_setup.ts";
import { INSTRUCTION_FILES } from "./layout.ts";
import { managedPlugins } from "./managed.ts";
import { bashRule, permissionsFor } from "./permissions.ts";
import { isPackHook, markRepoHooks } from "./repo_settings.ts";

const PLUGINS = ".claude/plugins";

function pluginName(pack: Pack): string {
  return pack.pluginName ?? pack.name;
}

function typedName(pack: Pack, name: string): string {
  return pack.wiring === "plugin" ? `${pluginName(pack)}:${name}` : name;
}

/** As the CLI names a plugin's server, since the pack's texts may name its tools. */
function serverName(name: string, pack: Pack): string {
  return toolSafe(pack.wiring === "plugin" ? `plugin:${pluginName(pack)}:${name}` : name);
}

/** For each skill and command of a pack, the names that the CLI may list it under. */
function listedNames(pack: Pack): string[][] {
  const listed = pack.skills.filter((skill) => skill.listed);
  const skills = listed.map(({ name, declaredName }) => [name, declaredName]);
  const commands = Object.keys(pack.commands).map((name) => [name]);
  return [...skills, ...commands].map((names) => names.map((name) => typedName(pack, name)));
}

function installRoot(pack: Pack, work: string): string {
  return copyPack(pack, join(work, PLUGINS, pack.name));
}

function copyMarkdown(files: Record<string, string>, folder: string): void {
  for (const [name, file] of Object.entries(files)) {
    const target = join(folder, `${name.replaceAll(":", "/")}.md`);
    makeFolder(dirname(target));
    Deno.copyFileSync(file, target);
  }
}

function copyEntryPoints(pack: Pack, folder: string): void {
  for (const skill of pack.skills) {
    remove(join(folder, "skills", skill.name));
    copyFiles(skill.folder, join(folder, "skills", skill.name), packFiles(skill.folder));
  }
  copyMarkdown(pack.commands, join(folder, "commands"));
  copyMarkdown(pack.agents, join(folder, "agents"));
}

/**
 * The CLI rejects `${CLAUDE_PLUGIN_ROOT}` in a project's hook, while the scripts still read the
 * variable.
 */
function projectHooks(pack: Pack): Pack["hooks"] {
  const root = `$CLAUDE_PROJECT_DIR/${PLUGINS}/${pack.name}`;
  const variable = /\$\{CLAUDE_PLUGIN_ROOT\}|\$CLAUDE_PLUGIN_ROOT\b/g;
  const adapt = (command: string): string =>
    `export CLAUDE_PLUGIN_ROOT="${root}"; ${command.replace(variable, () => root)}`;
  return JSON.parse(
    JSON.stringify(pack.hooks),
    (key, value) => key === "command" ? adapt(value) : value,
  );
}

function wireProject(pack: Pack, work: string): Record<string, unknown> {
  copyEntryPoints(pack, join(work, ".claude"));
  if (Object.keys(pack.hooks).length === 0) return pack.settings;
  if (pack.install) return { ...pack.settings, hooks: pack.hooks };
  installRoot(pack, work);
  return { ...pack.settings, hooks: projectHooks(pack) };
}

/** A plain folder of skills becomes a plugin on the way. */
function wirePlugin(pack: Pack, work: string): string {
  const root = installRoot(pack, work);
  if (pack.pluginName !== null) return root;
  writeJson(join(root, ".claude-plugin", "plugin.json"), { name: pack.name });
  copyEntryPoints(pack, root);
  if (Object.keys(pack.hooks).length > 0) {
    writeJson(join(root, "hooks", "hooks.json"), { hooks: pack.hooks });
  }
  return root;
}

/** The CLI reads instruction files from every folder above its own. The setting takes globs. */
function instructionsAbove(work: string): string[] {
  return foldersAbove(work).map((folder) => folder.replace(/[^\w/. \p{L}-]/gu, "?"))
    .flatMap((folder) => INSTRUCTION_FILES.map((file) => join(folder, file)));
}

function startsWithSession(byEvent: Pack["hooks"]): boolean {
  return (byEvent.SessionStart ?? []).some(({ matcher, hooks }) =>
    (!matcher || matcher === "*" || matcher.includes("startup")) &&
    hooks.some((hook) => !hook.async)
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
    ...packs.map((pack) => pack.wiring === "plugin" ? pack.settings : wireProject(pack, work)),
    { permissions: { deny: denied } },
  );
  writeJson(join(own, "settings.json"), settings);

  const expected = {
    work,
    plugins: plugins.map(pluginName),
    managedPlugins: managedPlugins(request.managed ?? {}),
    startHooks: packs.filter(({ hooks }) => startsWithSession(hooks)).length,
    known: repoCommands,
    entryPoints: packs.flatMap(listedNames),
  };
  // Not in settings.json: that may be part of the repo, and this differs from run to run.
  const perRun = { claudeMdExcludes: instructionsAbove(work) };
  // On the command line, these outrank settings.json, which a worker with an open shell can change.
  const fixed = {
    ...perRun,
    permissions: { deny: denied },
    // The CLI's own sandbox cannot start inside ours.
    sandbox: { enabled: false },
    // `SendMessage` stays within the run.
    crossSessionInbound: "refuse",
    isolatePeerMachines: true,
  };
  const servers = wireServers(request, PLUGINS, serverName);
  const { args, env } = permissionsFor(request, Object.keys(servers));
  return {
    servers,
    settings: { ...settings, ...perRun },
    commands: Object.fromEntries([
      ...repoCommands.map((name) => [name, name]),
      ...packs.flatMap((pack) => entryPoints(pack).map((name) => [name, typedName(pack, name)])),
    ]),
    args: [
      ...plugins.flatMap((pack) => ["--plugin-dir", wirePlugin(pack, work)]),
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
