import { join, relative } from "@std/path";
import { z } from "zod";
import { readJsonc } from "../bench/jsonc_file.ts";
import type { PackSource } from "../bench/pack_schema.ts";
import { UsageError } from "../system/errors.ts";
import { exists } from "../system/files.ts";
import { matchName, unknownName } from "../system/suggest.ts";
import { EXTRAS } from "./plugin.ts";

export const MARKETPLACE_FILE = ".claude-plugin/marketplace.json";

/** With these, a marketplace says what a plugin holds, in place of the plugin's own file. */
const PLUGIN_KEYS = [
  ...["skills", "commands", "agents", "hooks", "mcpServers", ...Object.keys(EXTRAS)],
  ...["dependencies", "userConfig", "experimental"],
];

const text = z.string().optional();

const marketplaceSchema = z.looseObject({
  metadata: z.looseObject({ pluginRoot: text }).optional(),
  plugins: z.array(z.looseObject({
    name: z.string(),
    source: z.union([
      z.string(),
      z.looseObject({
        repo: text,
        url: text,
        path: text,
        ref: text,
        sha: text,
        package: text,
        version: text,
      }),
    ]),
  })),
});

/** The names of the plugins that a folder lists; null if it is no marketplace. */
export function pluginsIn(folder: string): string[] | null {
  const path = join(folder, MARKETPLACE_FILE);
  if (!exists(path)) return null;
  return readJsonc(path, marketplaceSchema).plugins.map(({ name }) => name);
}

export function isGitHubName(source: string): boolean {
  return /^\w[\w-]*\/[\w.-]+$/.test(source);
}

/** An address as it is, or GitHub's for `OWNER/REPO`. */
export function gitAddress(source: string): string {
  return isGitHubName(source) ? `https://github.com/${source.replace(/\.git$/, "")}.git` : source;
}

/** Where a marketplace's plugin is. With neither `git` nor `npm`, it is in the marketplace. */
export function findPlugin(folder: string, typed: string): { name: string; source: PackSource } {
  const { metadata, plugins } = readJsonc(join(folder, MARKETPLACE_FILE), marketplaceSchema);
  const names = plugins.map(({ name }) => name);
  const entry = plugins.find(({ name }) => name === matchName(typed, names));
  if (!entry) throw new UsageError(unknownName("plugin", typed, names));
  const { name, source } = entry;
  const declared = Object.entries(entry).filter(([key]) => PLUGIN_KEYS.includes(key));
  const plugin = { name, ...Object.fromEntries(declared) };
  if (typeof source === "string") {
    const base = source.startsWith(".") ? "" : metadata?.pluginRoot ?? "";
    const path = relative(folder, join(folder, base, source)) || undefined;
    return { name, source: { path, plugin } };
  }
  if (source.package) {
    return { name, source: { npm: source.package, version: source.version ?? "latest", plugin } };
  }
  const address = source.repo ?? source.url;
  if (!address) {
    throw new UsageError(
      `the plugin ${name} comes from neither git nor npm. Install it, and add its folder.`,
    );
  }
  const commit = source.sha ?? source.ref ?? "HEAD";
  return { name, source: { git: gitAddress(address), commit, path: source.path, plugin } };
}
