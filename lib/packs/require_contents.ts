import { join } from "@std/path";
import type { PackManifest } from "../bench/pack_schema.ts";
import { UsageError } from "../system/errors.ts";
import { exists, isInside } from "../system/files.ts";
import { type PackContents, PLUGIN_FILE, readJsonObject } from "./contents.ts";
import { pluginsIn } from "./marketplace.ts";

/** What Claude Code loads from a plugin, besides the parts that we know. */
function hasOtherPluginParts(folder: string): boolean {
  const plugin = readJsonObject(join(folder, PLUGIN_FILE));
  const paths = [".lsp.json", "output-styles", "settings.json", "bin"];
  return "name" in plugin &&
    ("lspServers" in plugin || "outputStyles" in plugin ||
      paths.some((path) => exists(join(folder, path))));
}

export function marketplaceError(label: string, plugins: readonly string[]): UsageError {
  return new UsageError(
    `${label} is a marketplace, not a plugin. Choose one of its plugins with ` +
      `\`flowbench packs add SOURCE --plugin NAME\`: ${plugins.join(", ")}`,
  );
}

/** An empty pack would be measured as the bare agent, under the pack's name. */
export function requireContents(pack: PackManifest & PackContents & { folder: string }): void {
  const { folder } = pack;
  if (pack.install || pack.registers || pack.opencodePlugin) return;
  const paths = [
    ...pack.skills.map((skill) => skill.folder),
    ...Object.values(pack.commands),
    ...Object.values(pack.agents),
  ];
  // A marketplace's .claude/ is for those who work on it.
  const isPlugin = pack.pluginName !== null ||
    paths.some((path) => !isInside(path, join(folder, ".claude")));
  const plugins = isPlugin ? null : pluginsIn(folder);
  if (plugins) throw marketplaceError(`pack ${pack.name}`, plugins);

  const rest = [pack.hooks, pack.mcpServers, pack.settings, pack.setupFiles, pack.env, pack.allow];
  if ([paths, ...rest].some((part) => Object.keys(part ?? {}).length > 0)) return;
  if (hasOtherPluginParts(folder)) return;
  throw new UsageError(
    `pack ${pack.name} has nothing to load: no skill, command, subagent, hook or MCP server. ` +
      "Give the folder that holds them, or write a manifest with `install` if an installer " +
      "makes them.",
  );
}
