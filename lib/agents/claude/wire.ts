import { join } from "@std/path";
import { checkHooks, markdownIn, readJsonObject, skillsIn } from "../../packs/contents.ts";
import { mergeSettings } from "../../packs/merge_settings.ts";
import { entryPoints, type Pack } from "../../packs/pack.ts";
import { enabledPlugins } from "../../packs/plugin.ts";
import { exists, realPath, writeJson } from "../../system/files.ts";
import { groupBy } from "../../system/group_by.ts";
import type { Wired, WireRequest } from "../agent.ts";
import { serverFault, toolSafe, wireServers } from "../mcp_servers.ts";
import { checkSetup, foldersAbove } from "./check_setup.ts";
import { INSTRUCTION_FILES } from "./layout.ts";
import { enabled } from "./load_plugin.ts";
import { bashRule, permissionsFor } from "./permissions.ts";
import { isPackHook, markRepoHooks } from "./repo_settings.ts";
import { wirePlugin, wireProject } from "./wire_pack.ts";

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
