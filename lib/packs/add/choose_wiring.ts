import { join } from "@std/path";
import type { PackManifest } from "../../bench/pack_schema.ts";
import { namesIn } from "../../system/files.ts";
import { readUserText } from "../../system/user_text.ts";
import type { PackContents } from "../contents.ts";
import { entryPoints } from "../pack.ts";

/** A plugin is loaded as one, unless its texts count on names that only a project gives them. */
export function chooseWiring(pack: PackContents): PackManifest["wiring"] {
  if (pack.pluginName === null) return "project";
  const files = [
    ...pack.skills.map(({ folder }) => join(folder, "SKILL.md")),
    ...Object.values(pack.commands),
    ...Object.values(pack.agents),
  ];
  const text = files.map(readUserText).join("\n");
  const names = entryPoints(pack);
  const needsPlugin = text.includes("CLAUDE_PLUGIN_ROOT") ||
    Object.keys(pack.mcpServers).length > 0 ||
    [...names, ...Object.keys(pack.agents)].some((name) =>
      text.includes(`${pack.pluginName}:${name}`)
    );
  // In a plugin, a bare `/code-review` would run the CLI's own skill of that name.
  const typed = new Set(text.match(/(?<=[\s`(]\/)[\w:-]+/g));
  return !needsPlugin && names.some((name) => typed.has(name)) ? "project" : "plugin";
}

/** The pack's entry file for OpenCode, if it has just one. */
export function findOpencodePlugin(folder: string): string | undefined {
  const files = [".opencode/plugin", ".opencode/plugins"].flatMap((place) =>
    namesIn(join(folder, place)).filter((name) => /\.[jt]s$/.test(name))
      .map((name) => `${place}/${name}`)
  );
  return files.length === 1 ? files[0] : undefined;
}
