import { dirname, join, relative } from "@std/path";
import type { Pack } from "../../packs/pack.ts";
import { PLUGIN_FILE } from "../../packs/plugin.ts";
import { makeFolder, remove, writeJson } from "../../system/files.ts";
import { shellQuote } from "../../system/text.ts";
import type { WireRequest } from "../agent.ts";
import { copyOut, copySkills, packRoot } from "../pack_files.ts";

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
export function wireProject(pack: Pack, request: WireRequest): Record<string, unknown> {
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
export function wirePlugin(pack: Pack, { outside }: WireRequest): string {
  const root = packRoot(pack, outside);
  if (pack.pluginName !== null) return root;
  writeJson(join(root, PLUGIN_FILE), { name: pack.name });
  copyEntryPoints(pack, outside, root);
  if (Object.keys(pack.hooks).length > 0) {
    writeJson(join(root, "hooks", "hooks.json"), { hooks: pack.hooks });
  }
  return root;
}
