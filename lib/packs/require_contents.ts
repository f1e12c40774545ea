import { join } from "@std/path";
import type { PackManifest } from "../bench/pack_schema.ts";
import { UsageError } from "../system/errors.ts";
import { exists } from "../system/files.ts";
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
  // Its .claude/ is for those who work on it, and the skills below it are those of its plugins.
  const plugins = pack.pluginName === null && !exists(join(folder, "skills")) && pluginsIn(folder);
  if (plugins) throw marketplaceError(`pack ${pack.name}`, plugins);

  const { skills, commands, agents, hooks, mcpServers, settings, pluginOnly } = pack;
  const parts = [skills, commands, agents, hooks, mcpServers, settings, pluginOnly];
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
