import { dirname, join } from "@std/path";
import { markdownIn, skillsIn } from "../../packs/contents.ts";
import type { Pack } from "../../packs/pack.ts";
import { packFiles } from "../../packs/source.ts";
import { UsageError } from "../../system/errors.ts";
import { copyFiles, exists, writeText } from "../../system/files.ts";
import type { Wired, WireRequest } from "../agent.ts";
import { serverFault, wireServers } from "../mcp_servers.ts";
import { copySkills, type PackPrompt, packPrompts, withFrontMatter } from "../pack_files.ts";
import { shellRules } from "../shell_rules.ts";
import { fileUrl } from "./command_line.ts";
import { COMMAND_FOLDERS, SKILL_FOLDERS, skipPluginLibrary } from "./layout.ts";

function pluginUrl(pack: Pack, entry: string, work: string): string {
  if (!exists(join(pack.folder, entry))) {
    throw new UsageError(
      `${pack.path}: opencodePlugin names ${entry}, which is not in the pack. Fix the path.`,
    );
  }
  if (pack.isSlim && pack.tools) {
    throw new UsageError(
      `OpenCode loads pack ${pack.name} whole, as an npm plugin. Take its parts out of \`without\`.`,
    );
  }
  const root = pack.tools?.root ?? join(work, ".opencode", "packs", pack.name);
  // It may import OpenCode's library, which lies in .opencode/. Its tests would join the task's.
  if (!pack.tools) {
    copyFiles(
      pack.folder,
      root,
      packFiles(pack.folder).filter((path) => !/^tests?\//.test(path)),
    );
  }
  return fileUrl(join(root, entry));
}

function convertPrompts(
  prompts: [string, PackPrompt][],
  folder: string,
  keys: Record<string, string> = {},
): void {
  for (const [name, { description, body }] of prompts) {
    writeText(
      join(folder, `${name.replaceAll(":", "/")}.md`),
      withFrontMatter({ description, ...keys }, body),
    );
  }
}

/** The last rule that matches is the one in force. */
function permissions(request: WireRequest): Record<string, unknown> {
  const { allow, deny } = shellRules(request);
  const each = (patterns: string[], action: string): string[][] =>
    patterns.map((pattern) => [pattern, action]);
  const folders = [
    join(dirname(request.work), "tmp"),
    request.outside,
    ...request.packs.flatMap((pack) => pack.tools?.root ?? []),
  ];
  const reachable = request.shell === "open" ? ["*"] : folders.map((path) => `${path}/*`);
  return {
    bash: Object.fromEntries([["*", "deny"], ...each(allow, "allow"), ...each(deny, "deny")]),
    external_directory: Object.fromEntries([["*", "deny"], ...each(reachable, "allow")]),
    webfetch: "deny",
    websearch: "deny",
  };
}

export function wire(request: WireRequest): Wired {
  const { work, packs, config } = request;
  const own = join(work, ".opencode");
  const plugin = packs.flatMap((pack) =>
    pack.opencodePlugin ? [pluginUrl(pack, pack.opencodePlugin, work)] : []
  );
  // A plugin registers its own skills, and may mean to hide some.
  const plain = packs.filter((pack) => !pack.opencodePlugin);
  const placed = { ...request, packs: plain };
  copySkills(placed, join(own, "skills"));
  convertPrompts(packPrompts(placed, "commands"), join(own, "commands"));
  convertPrompts(packPrompts(placed, "agents"), join(own, "agents"), { mode: "subagent" });
  const skills = SKILL_FOLDERS.flatMap((folder) => skillsIn(join(work, folder)));
  const commands = Object.keys(markdownIn(...COMMAND_FOLDERS.map((folder) => join(work, folder))));
  // Only the running CLI knows what a plugin registers; each turn checks the flow's commands
  // against its list.
  const registered = plugin.length === 0 ? [] : [
    ...packs.flatMap((pack) => pack.opencodePlugin ? pack.skills.map(({ name }) => name) : []),
    ...config.flow.flatMap(({ command, optional }) => command && !optional ? [command] : []),
  ];
  const expected = plain.flatMap((pack) => pack.skills.map((skill) => skill.declaredName));
  const servers = wireServers(request);
  // The repo's own plugins and tools may import the library, and so may a pack's that has no
  // dependencies of its own.
  const importers = ["plugin", "plugins", "tool", "tools", "packs"].filter((folder) =>
    exists(join(own, folder))
  );
  if (exists(own) && importers.length === 0) skipPluginLibrary(own);
  return {
    settings: { permission: permissions(request), plugin, default_agent: config.primaryAgent },
    commands: Object.fromEntries([
      ...registered.map((name) => [name, name]),
      ...skills.map(({ name, declaredName }) => [name, declaredName]),
      ...commands.map((name) => [name, name.replaceAll(":", "/")]),
    ]),
    args: [],
    servers,
    check(init): string | null {
      const missing = expected.filter((name) => init.commands?.includes(name) === false);
      if (missing.length > 0) return `skills that did not load: ${missing.join(", ")}`;
      return serverFault(servers, init);
    },
  };
}
