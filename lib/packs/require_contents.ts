import { join, relative } from "@std/path";
import type { PackManifest } from "../bench/pack_schema.ts";
import { UsageError } from "../system/errors.ts";
import { exists, isInside } from "../system/files.ts";
import type { PackContents } from "./contents.ts";
import { pluginsIn } from "./marketplace.ts";
import { RULES } from "./own_files.ts";
import { dependenciesOf, isPlugin } from "./plugin.ts";

export function marketplaceError(label: string, plugins: readonly string[]): UsageError {
  return new UsageError(
    `${label} is a marketplace, not a plugin. Choose one of its plugins with ` +
      `\`flowbench packs add SOURCE --plugin NAME\`: ${plugins.join(", ")}`,
  );
}

/** An empty pack would be measured as the bare agent, under the pack's name. */
export function requireContents(pack: PackManifest & PackContents & { folder: string }): void {
  const { folder } = pack;
  if (pack.opencodePlugin) return;
  // A marketplace's .claude/ is for those who work on it, and its deeper skills are its plugins'.
  const isOwn = (path: string): boolean =>
    !isInside(path, join(folder, ".claude")) && relative(folder, path).split("/").length <= 2;
  const paths = [
    ...pack.skills.map((skill) => skill.folder),
    ...Object.values({ ...pack.commands, ...pack.agents }),
  ];
  const plugins = pack.pluginName === null && !paths.some(isOwn) && pluginsIn(folder);
  if (plugins) throw marketplaceError(`pack ${pack.name}`, plugins);

  const parts = [paths, pack.hooks, pack.mcpServers, pack.settings, pack.pluginOnly];
  const others = [
    pack.serverBundles,
    pack.setupFiles,
    pack.env,
    pack.allow,
    dependenciesOf(folder),
  ];
  if ([...parts, ...others].some((part) => Object.keys(part ?? {}).length > 0)) return;
  if (exists(join(folder, isPlugin(folder) ? "bin" : RULES))) return;
  throw new UsageError(
    `pack ${pack.name} has nothing to load: no skill, command, subagent, hook or MCP server. ` +
      "Give the folder that holds them, or write a manifest with `install` if an installer " +
      "makes them.",
  );
}
