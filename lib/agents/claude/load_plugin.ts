// deno-lint-ignore-file no-explicit-any
import { join } from "@std/path";
import {
  dependenciesOf,
  PLUGIN_FILE,
  type PluginReport,
  readManifest,
} from "../../packs/plugin.ts";
import { packFiles } from "../../packs/source.ts";
import { capture } from "../../sandbox/capture.ts";
import { basicEnvironment } from "../../sandbox/environment.ts";
import type { BenchSandbox } from "../../sandbox/sandbox.ts";
import { BlockedError } from "../../system/errors.ts";
import { copyFiles, exists, makeFolder, realPath, writeJson } from "../../system/files.ts";
import { parseLine } from "../../system/lines.ts";
import { tempFolder } from "../../system/places.ts";
import { lastLines } from "../../system/shell.ts";
import type { Install } from "../agent.ts";
import { MANAGED } from "./managed.ts";

const SESSION = [
  ...["-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"],
  ...["--setting-sources", "", "--strict-mcp-config", "--no-session-persistence"],
];

/** Neither starts a turn, a hook or a server. */
const QUESTIONS = ["initialize", "get_hooks_listing"];

/** The setting for plugins from `--plugin-dir`, since one may be off until its user turns it on. */
export function enabled(plugins: readonly string[]): { enabledPlugins: Record<string, boolean> } {
  return { enabledPlugins: Object.fromEntries(plugins.map((name) => [`${name}@inline`, true])) };
}

function readAnswers(stdout: string, plugin: string): PluginReport | null {
  const responses = stdout.split("\n").map((line) => parseLine(line)?.response);
  const [session, listing] = QUESTIONS.map((id) =>
    responses.find((response) => response?.request_id === id)?.response
  );
  if (!session) return null;
  const own = (names: string[]): string[] =>
    names.filter((name) => name.startsWith(`${plugin}:`))
      .map((name) => name.slice(plugin.length + 1));
  const hooks = listing?.hooks.filter((hook: any) => hook.pluginName === `${plugin}@inline`);
  return {
    commands: session.commands.map(({ name, aliases = [] }: any) => own([name, ...aliases]))
      .filter((names: string[]) => names.length > 0),
    agents: own(session.agents.map(({ name }: any) => name)),
    hookEvents: hooks?.map(({ event }: any) => event) ?? null,
  };
}

/** Has the CLI load a plugin, with no network and no login, and gives what it loaded and why not. */
export async function loadPlugin(
  source: string,
  { install, sandbox }: { install: Install; sandbox: BenchSandbox },
): Promise<{ report: PluginReport; errors: string[] }> {
  using scratch = tempFolder();
  const [cwd, home, tmp, folder] = ["work", "home", "tmp", "plugin"]
    .map((name) => realPath(makeFolder(join(scratch.path, name))));
  // The sandbox does not show the bench.
  copyFiles(source, folder, packFiles(source));
  const plugin = String(readManifest(folder).name);
  // The CLI loads nothing of a plugin whose dependencies are missing, so empty ones stand in.
  const dependencies = dependenciesOf(folder).map((name, index) => {
    writeJson(join(tmp, String(index), PLUGIN_FILE), { name });
    return join(tmp, String(index));
  });
  const flags = [
    ...[folder, ...dependencies].flatMap((one) => ["--plugin-dir", one]),
    ...["--settings", JSON.stringify({ disableAllHooks: true, ...enabled([plugin]) })],
  ];
  // An administrator's rules are judged for each run. Here they would only hide parts.
  const managed = MANAGED.folders.filter(exists)
    .map((path) => ({ path: realPath(path), except: "files" as const }));
  const ask = (args: string[], stdin?: string): ReturnType<typeof capture> =>
    capture({
      argv: [install.executable, ...flags, ...args],
      cwd,
      stdin,
      env: { ...basicEnvironment({ home, tmp }), CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
      sandbox,
      access: {
        write: [cwd, home, tmp],
        read: [folder, install.executable, ...install.paths, ...sandbox.expose],
        hide: [...sandbox.hide, ...managed],
        network: false,
      },
    }, { seconds: 120 });

  const requests = QUESTIONS.map((subtype) =>
    `${JSON.stringify({ type: "control_request", request_id: subtype, request: { subtype } })}\n`
  );
  const listed = await ask(["plugin", "list", "--json"]);
  const session = await ask(SESSION, requests.join(""));
  const entry = parseLine(listed.stdout)?.find?.((one: any) => one.installPath === folder);
  const report = readAnswers(session.stdout, plugin);
  const errors = (entry?.errors ?? []).map((error: string) => error.replaceAll(`${folder}/`, ""));
  if (entry && report) return { report, errors };
  throw new BlockedError(
    `Claude Code ${install.version} did not say what the plugin ${plugin} holds. ` +
      `Update it, or point --claude at a newer one.\n${
        lastLines((entry ? session : listed).output, 3)
      }`,
  );
}
