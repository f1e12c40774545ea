import { dirname, join, relative } from "@std/path";
import { exists, isFolder, isInside, realPath, statOf } from "../system/files.ts";
import { AS_USER } from "../system/git/fetch.ts";
import { gitList, tryGit, workTreeFlags } from "../system/git/git.ts";
import { initRepo } from "../system/git/repo.ts";
import { tempFolder } from "../system/places.ts";
import type { PackContents } from "./contents.ts";
import { EXTRAS, isPlugin, PLUGIN_FILE, tableFiles } from "./plugin.ts";
import { packFiles } from "./source.ts";

/** Claude Code loads these from a project as they lie. */
export const RULES = ".claude/rules";
const STYLES = ".claude/output-styles";

/** A larger file is data, and names no other. */
const LONGEST_TEXT = 1 << 20;

/** What git ignores below a folder, as paths. A folder that it ignores whole ends in a slash. */
async function ignoredIn(folder: string): Promise<string[]> {
  const list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  // The user's own git config may ignore more.
  const asked = await tryGit(folder, ["check-ignore", "-q", "."], AS_USER);
  if (asked.code === 1) return await gitList(folder, list, AS_USER);
  // It is in no repo, or in a part of one that is ignored whole. Its own rules still hold.
  using scratch = tempFolder();
  await initRepo(scratch.path, { bare: true });
  const flags = workTreeFlags({ work: folder, gitDir: scratch.path });
  return await gitList(folder, [...flags, ...list], AS_USER);
}

/** The files of a folder on this machine, less what git ignores, also in a repo inside it. */
export async function unignoredFiles(folder: string): Promise<string[]> {
  const ignored = new Set((await ignoredIn(folder)).map((path) => path.replace(/\/$/, "")));
  const repos = new Set<string>();
  const files = packFiles(folder, (path) => {
    const full = join(folder, path);
    if (ignored.has(path)) return true;
    if (exists(join(full, ".git")) && !Deno.lstatSync(full).isSymlink) repos.add(path);
    return repos.has(path);
  });
  for (const repo of repos) {
    files.push(...(await unignoredFiles(join(folder, repo))).map((path) => `${repo}/${path}`));
  }
  return files.sort();
}

export function textOfFile(file: string): string {
  const info = statOf(file);
  return info?.isFile && info.size < LONGEST_TEXT ? Deno.readTextFileSync(file) : "";
}

/** What a text names below `root`, by a path from there or from the folder `beside`. */
export function namedPaths(text: string, root: string, beside: string = root): string[] {
  const words = text.replace(/\$\{?\w+\}?\\?["']?\//g, " ").match(/[\p{L}\p{N}_.@+/-]+/gu) ?? [];
  const paths = [...new Set(words)].filter((word) => /[./]./.test(word) || word.endsWith("/"))
    .map((word) => word.replace(/(?<=\w)[./]+$/, ""))
    .flatMap((word) => [join(root, word), join(beside, word)]);
  return [...new Set(paths)].filter((path) => isInside(path, root) && exists(path))
    .map((path) => relative(root, path)).filter((path) => path !== "" && path !== ".");
}

/** The files of a pack's skills, commands and subagents. A skill at the top has only its page. */
function promptPaths(pack: PackContents, root: string): string[] {
  const skills = pack.skills.map(({ folder }) => folder === root ? join(root, "SKILL.md") : folder);
  return [...skills, ...Object.values(pack.commands), ...Object.values(pack.agents)]
    .map((path) => relative(root, path));
}

/** The parts that lie at a fixed place. */
function fixedPaths(root: string): string[] {
  const tables = (["hooks", "mcpServers", "lspServers"] as const)
    .flatMap((key) => tableFiles(root, key)).map((file) => relative(root, file));
  return isPlugin(root)
    ? [...tables, PLUGIN_FILE, "hooks", "bin", ...Object.values(EXTRAS)]
    : [...tables, ".claude/settings.json", RULES, STYLES];
}

function filesNamedIn(text: string, root: string, beside?: string): string[] {
  return namedPaths(text, root, beside).filter((path) => !isFolder(join(root, path)));
}

/** The files that a pack's hooks and servers name, and those that its pages name by its root. */
function startedPaths(pack: PackContents, root: string, pages: readonly string[]): string[] {
  const byRoot = pages.flatMap((page) =>
    textOfFile(join(root, page)).match(/\$\{?CLAUDE_PLUGIN_ROOT\}?"?\/\S+/g) ?? []
  );
  const commands = JSON.stringify([pack.hooks, pack.mcpServers, pack.settings]);
  const started = new Set(filesNamedIn([commands, ...byRoot].join(" "), root));
  for (const script of started) {
    const folder = dirname(script);
    // Such a folder is the pack's alone, and a script may import its neighbours by no path.
    if (folder.startsWith(".claude/")) started.add(folder);
    for (const path of filesNamedIn(textOfFile(join(root, script)), root, join(root, folder))) {
      if (path.startsWith(".claude/") || dirname(path) === folder) started.add(path);
    }
  }
  return [...started];
}

/** The files that a page points to. Most paths in a page are those of the user's project. */
function linkedPaths(root: string, page: string): string[] {
  const text = textOfFile(join(root, page));
  const links = page === "SKILL.md" ? [text] : text.match(/(\.claude|\.\.)\/\S+/g) ?? [];
  return filesNamedIn(links.join(" "), root, join(root, dirname(page)));
}

function below(files: readonly string[], paths: readonly string[]): string[] {
  const wanted = new Set(paths);
  const isWanted = (path: string): boolean =>
    wanted.has(path) || (path.includes("/") && isWanted(dirname(path)));
  // A file that is a link to a folder may be on the way to a path.
  return files.filter((file) => isWanted(file) || paths.some((one) => one.startsWith(`${file}/`)));
}

export interface OwnFiles {
  parts: string[];
  /** Scripts that the parts run, and what those need. */
  started: string[];
  /** Files that the parts' pages point to. */
  linked: string[];
}

/** The files of a source that are the pack's own, as far as they name each other. */
export function ownFiles(pack: PackContents, root: string): OwnFiles {
  const all = packFiles(root);
  const withTargets = (paths: string[]): string[] => {
    const targets = below(all, paths).map((path) => realPath(join(root, path)))
      .filter((target) => isInside(target, realPath(root)) && target !== realPath(root));
    return below(all, [...paths, ...targets.map((target) => relative(realPath(root), target))]);
  };
  const prompts = withTargets(promptPaths(pack, root));
  const pages = prompts.filter((path) => path.endsWith(".md"));
  const parts = new Set([...prompts, ...withTargets(fixedPaths(root))]);
  const beyondParts = (paths: string[]): string[] =>
    withTargets(paths).filter((path) => !parts.has(path));
  return {
    parts: [...parts].sort(),
    started: beyondParts(startedPaths(pack, root, pages)),
    linked: beyondParts(pages.flatMap((page) => linkedPaths(root, page))),
  };
}

/** What a `.claude/` folder needs in the work copy, besides what a host's wiring puts there. */
export function projectFiles(pack: PackContents, root: string): string[] {
  if (isPlugin(root) || !isFolder(join(root, ".claude"))) return [];
  const { started, linked } = ownFiles(pack, root);
  const beside = linked.filter((path) => path.startsWith(".claude/"));
  return [...below(packFiles(root), [RULES, STYLES]), ...started, ...beside];
}
