import { basename, join, relative } from "@std/path";
import type { Bench } from "../bench/bench.ts";
import type { Config } from "../bench/config.ts";
import type { PackManifest } from "../bench/pack_schema.ts";
import type { BenchSandbox } from "../sandbox/sandbox.ts";
import { cachedFolder } from "../system/cache.ts";
import { UsageError } from "../system/errors.ts";
import { copyFiles, exists, isInside, namesIn, realPath, writeInside } from "../system/files.ts";
import { hashValue } from "../system/hash.ts";
import { NO_CONTENTS, type PackContents } from "./contents.ts";
import { ownFiles, unignoredFiles } from "./own_files.ts";
import { hasManifest, type PluginLoader, type PluginReport, readPlugin } from "./plugin.ts";
import { requireContents } from "./require_contents.ts";
import { isProject, readSkillFolder, skillFolders } from "./skill_folder.ts";
import { packFiles } from "./source.ts";
import { verifiedPack } from "./store.ts";
import { type PackTools, packTools } from "./tools.ts";

/** A pack that is on this machine and verified. */
export interface LoadedPack extends PackManifest, PackContents {
  /** Holds only what the pack brings to a run. */
  folder: string;
  /** Of its whole source. */
  hash: string;
  /** Null unless it is a plugin. */
  report: PluginReport | null;
}

export interface Pack extends LoadedPack {
  tools: PackTools | null;
  /** `folder` is a copy that lacks some parts. `tools` still has them. */
  isSlim?: boolean;
}

/** An installer, or a plugin that registers its commands in code, makes the contents as it runs. */
export function makesItsParts({ install, registers }: PackManifest): boolean {
  return Boolean(install ?? registers);
}

/** The pack's contents, read from a folder that holds its files or some of them. */
export function contentsOf(
  pack: PackManifest & Pick<LoadedPack, "report">,
  folder: string,
): PackContents {
  if (makesItsParts(pack)) return NO_CONTENTS;
  if (pack.report) return readPlugin(folder, pack.report);
  return readSkillFolder(folder, basename(pack.source.folder ?? pack.name));
}

/** A folder in the cache with only these of the pack's files, unless they are all of them. */
async function folderWith(
  { name, hash, folder }: Pick<LoadedPack, "name" | "hash" | "folder">,
  files: readonly string[],
): Promise<string> {
  const wanted = new Set(files);
  if (packFiles(folder).every((path) => wanted.has(path))) return folder;
  const key = `pack-parts/${name}-${hashValue([hash, files])}`;
  return await cachedFolder(key, (into) => copyFiles(folder, into, files));
}

/** The pack with only these files, and those that its manifest names. */
export async function narrowed(pack: LoadedPack, files: readonly string[]): Promise<LoadedPack> {
  const named = [pack.opencodePlugin, ...pack.setupFiles.map(({ from }) => from)]
    .filter((path): path is string => path !== undefined && exists(join(pack.folder, path)));
  const folder = await folderWith(pack, [...new Set([...files, ...named])]);
  return { ...pack, ...contentsOf(pack, folder), folder, leftOut: pack.leftOut };
}

/** Every skill of the source that is not loaded, and every link that leads nowhere. */
function notLoaded(contents: PackContents, folders: { source: string; kept: string }): string[] {
  const { source, kept } = folders;
  const loaded = contents.skills.map(({ folder }) =>
    realPath(join(source, relative(kept, folder)))
  );
  const skills = skillFolders(source).filter((folder) => !loaded.includes(realPath(folder)));
  const deadLinks = packFiles(kept).filter((path) => !exists(join(kept, path)));
  return [...skills.map((folder) => relative(source, join(folder, "SKILL.md"))), ...deadLinks];
}

/** The rest of a repo with a `.claude/` is that repo's own. Any other source is all the pack's. */
export function bringsOnlyParts(pack: LoadedPack): boolean {
  return isProject(pack.folder) && !(pack.source.npm ?? pack.opencodePlugin ?? pack.install);
}

/** Reads a pack whose files are in `source`. */
export async function readPack(
  manifest: PackManifest & { hash: string },
  source: string,
  loadPlugin: PluginLoader,
): Promise<LoadedPack> {
  // What git or npm delivers is all published. A folder holds its owner's private files too.
  const folder = manifest.source.folder === undefined
    ? source
    : await folderWith({ ...manifest, folder: source }, await unignoredFiles(source));
  if (makesItsParts(manifest)) return { ...manifest, ...NO_CONTENTS, folder, report: null };
  const report = hasManifest(folder) ? await loadPlugin(folder, manifest.name) : null;
  const contents = contentsOf({ ...manifest, report }, folder);
  const leftOut = [...notLoaded(contents, { source, kept: folder }), ...contents.leftOut];
  const pack = { ...manifest, ...contents, folder, report, leftOut };
  requireContents(pack);
  if (!bringsOnlyParts(pack)) return pack;
  const own = Object.values(ownFiles(pack, folder)).flat();
  const unused = ["CLAUDE.md", ...namesIn(join(folder, ".claude")).map((name) => `.claude/${name}`)]
    .filter((path) => exists(join(folder, path)) && !own.some((file) => isInside(file, path)));
  return await narrowed({ ...pack, leftOut: [...leftOut, ...unused] }, own);
}

/** Fetches the pack on first use. */
export async function loadPack(
  manifest: PackManifest,
  loadPlugin: PluginLoader,
): Promise<LoadedPack> {
  const { folder, hash } = await verifiedPack(manifest);
  return await readPack({ ...manifest, hash }, folder, loadPlugin);
}

/** The wiring that the config asks for, or else the pack's own. */
export function wiringOf(pack: PackManifest, config: Config): PackManifest["wiring"] {
  return config.wiring?.[pack.name] ?? pack.wiring;
}

/** Whether it has code that runs even though no model asks for it. */
function runsCode(pack: LoadedPack): boolean {
  const started = Object.keys({ ...pack.hooks, ...pack.mcpServers, ...pack.settings });
  return Boolean(pack.install ?? pack.opencodePlugin) ||
    started.length + pack.pluginOnly.length > 0;
}

interface PacksRequest {
  config: Config;
  agent: string;
  loadPlugin: PluginLoader;
  /** Takes out of a pack what this run must not see. */
  trim(pack: LoadedPack): Promise<LoadedPack>;
}

async function edited(
  pack: LoadedPack,
  { config, loadPlugin }: Pick<PacksRequest, "config" | "loadPlugin">,
): Promise<LoadedPack> {
  const edits = config.packEdits?.[pack.name];
  if (!edits) return pack;
  const key = `pack-parts/${pack.name}-${hashValue([pack.hash, packFiles(pack.folder), edits])}`;
  const folder = await cachedFolder(key, (into) => {
    copyFiles(pack.folder, into, packFiles(pack.folder));
    for (const [path, text] of Object.entries(edits)) writeInside(into, path, text);
  });
  const report = pack.report && await loadPlugin(folder, pack.name);
  return {
    ...pack,
    ...contentsOf({ ...pack, report }, folder),
    folder,
    report,
    leftOut: pack.leftOut,
  };
}

/** The config's packs, each with the wiring that the config asks for. */
export async function loadPacks(
  { bench, sandbox }: { bench: Bench; sandbox: BenchSandbox },
  { config, agent, loadPlugin, trim }: PacksRequest,
): Promise<Pack[]> {
  const packs = [];
  for (const name of config.packs) {
    const { onlyFor } = bench.pack(name);
    if (onlyFor?.includes(agent) === false) {
      throw new UsageError(
        `pack ${name} does not work with ${agent}. Use --agent ${onlyFor.join(" or ")}.`,
      );
    }
    const pack = await edited(await trim(await loadPack(bench.pack(name), loadPlugin)), {
      config,
      loadPlugin,
    });
    const wiring = wiringOf(pack, config);
    if (pack.install && wiring === "plugin") {
      throw new UsageError(
        `pack ${name} installs itself in the project, so it cannot be a plugin. ` +
          'Wire it as "project".',
      );
    }
    // The built-in bench may be rehearsed without a sandbox, but only its own packs are ours.
    const isInBench = pack.source.folder && pack.path && pack.root === bench.root;
    if (!isInBench && runsCode(pack)) sandbox.allowOthersCode();
    packs.push({ ...pack, wiring, tools: await packTools(pack, sandbox) });
  }
  return packs;
}

/** What the worker needs to run the packs' programs. */
export function packSurroundings(
  packs: readonly Pack[],
): { bins: string[]; read: string[]; env: Record<string, string> } {
  return {
    bins: packs.flatMap(({ tools }) => tools ? [tools.bin] : []),
    read: packs.flatMap(({ tools }) => tools ? [tools.folder] : []),
    env: Object.assign({}, ...packs.map(({ env }) => env)),
  };
}

/** The names that a pack can be called by. */
export function entryPoints(pack: PackContents): string[] {
  const fileless = pack.pluginOnly.flatMap((part) => /^command:(.+)/.exec(part)?.[1] ?? []);
  const skills = pack.skills.map(({ name }) => name);
  return [...new Set([...skills, ...Object.keys(pack.commands), ...fileless])];
}

/**
 * A sentence for each skill name that stacked packs share. The later pack's is the one in force.
 */
function collisions(packs: readonly Pack[]): string[] {
  const owners = new Map<string, string>();
  const sentences = [];
  for (const pack of packs) {
    for (const name of entryPoints(pack)) {
      const earlier = owners.get(name);
      owners.set(name, pack.name);
      if (!earlier) continue;
      sentences.push(
        `the skill "${name}" is in both ${earlier} and ${pack.name}; the name goes to ${pack.name}`,
      );
    }
  }
  return sentences;
}

function leftOutText({ name, leftOut }: LoadedPack, most: number): string {
  const more = leftOut.length > most
    ? `, and ${leftOut.length - most} more, which prep.txt names`
    : "";
  return `pack ${name} does not load ${leftOut.slice(0, most).join(", ")}${more}`;
}

/** What a user should know of how the packs load. */
export function packWarnings(packs: readonly Pack[], mostNamed = Infinity): string[] {
  const partial = packs.filter(({ leftOut }) => leftOut.length > 0);
  return [...collisions(packs), ...partial.map((pack) => leftOutText(pack, mostNamed))];
}
