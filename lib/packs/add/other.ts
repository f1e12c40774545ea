import { basename, join, relative } from "@std/path";
import { packManifestSchema, type PackSource } from "../../bench/pack_schema.ts";
import { UsageError } from "../../system/errors.ts";
import {
  copyFiles,
  isInside,
  jsonText,
  namesIn,
  readTextIfAny,
  writeAtomic,
} from "../../system/files.ts";
import { hashValue } from "../../system/hash.ts";
import { announce } from "../../system/progress.ts";
import { extractPack } from "../extract.ts";
import { findPlugin, pluginsIn } from "../marketplace.ts";
import { ownFiles } from "../own_files.ts";
import { bringsOnlyParts, type LoadedPack, readPack } from "../pack.ts";
import { dependenciesOf, hasManifest, isPlugin, readManifest } from "../plugin.ts";
import { marketplaceError } from "../require_contents.ts";
import { packFiles } from "../source.ts";
import { hashFiles, verifiedPack } from "../store.ts";
import type { AddRequest, Draft, DraftPack, DraftPlace } from "./draft.ts";
import { fetchSource } from "./origin.ts";

const KEEP_ALL = "\n# Every file here is part of the pack.\n!*\n";

interface Fetched {
  source: PackSource;
  /** What it calls itself. */
  ownName: string;
  files: string;
}

/** One of the plugins that a fetched marketplace lists. */
async function fetchPlugin(market: Fetched, typed: string, place: DraftPlace): Promise<Fetched> {
  const { name: ownName, source } = findPlugin(market.files, typed);
  const files = place.newFolder();
  if (source.git || source.npm) {
    return { source: await fetchSource(source, files, { root: place.bench.root }), ownName, files };
  }
  extractPack(market.files, source, files);
  return { source: { ...market.source, ...source }, ownName, files };
}

/** The pack's entry file for OpenCode, if it has just one. */
function findOpencodePlugin(folder: string): string | undefined {
  const files = [".opencode/plugin", ".opencode/plugins"].flatMap((place) =>
    namesIn(join(folder, place)).filter((name) => /\.[jt]s$/.test(name))
      .map((name) => `${place}/${name}`)
  );
  return files.length === 1 ? files[0] : undefined;
}

/** The pin covers every file of a copy, so git must ignore none, by the pack's rules or the bench's. */
function keepAllFiles(folder: string): void {
  const rules = join(folder, ".gitignore");
  const own = readTextIfAny(rules) ?? "";
  if (!own.endsWith(KEEP_ALL)) writeAtomic(rules, own + KEEP_ALL);
}

/** A copy with only what the pack brings. If it holds a task's solution, that is only its parts. */
function trimmedCopy(pack: LoadedPack, place: DraftPlace): string {
  const { folder, opencodePlugin } = pack;
  let kept = packFiles(folder);
  if (!bringsOnlyParts(pack) && place.holdsSolution(folder)) {
    announce(
      `warning: ${pack.name} holds a task's solution, so only its parts and the files that they ` +
        "name are added. If they need more, give the pack a folder of its own.",
    );
    kept = [
      ...Object.values(ownFiles(pack, folder)).flat(),
      ...opencodePlugin ? [opencodePlugin] : [],
    ];
  }
  const copy = place.newFolder();
  copyFiles(folder, copy, kept);
  keepAllFiles(copy);
  return copy;
}

async function draftPack(fetched: Fetched, name: string, place: DraftPlace): Promise<DraftPack> {
  const { root } = place.bench;
  const { folder, plugin } = fetched.source;
  // A folder in the bench is used where it is. Any other is copied in, so that the bench is whole.
  const staysPut = folder !== undefined && isInside(folder, root) && plugin === undefined;
  const isCopied = folder !== undefined && !staysPut;
  const files = staysPut ? folder : fetched.files;
  const { description } = readManifest(files);
  const fields = {
    description: typeof description === "string" ? description : undefined,
    source: folder
      ? { folder: staysPut ? relative(root, folder) : `packs/${name}` }
      : fetched.source,
    wiring: isPlugin(files) ? "plugin" : "project",
    opencodePlugin: findOpencodePlugin(files),
  };
  if (isCopied) keepAllFiles(files);
  const hash = hashValue(hashFiles(files));
  const manifest = { ...packManifestSchema.parse(fields), name, root, path: null, hash };
  const pack = await readPack(manifest, files, place.loadPlugin);
  const kept = isCopied ? trimmedCopy(pack, place) : files;
  const text = jsonText({ ...fields, hash: isCopied ? hashValue(hashFiles(kept)) : hash });
  return { name, manifest: text, files: kept, isCopied, leftOut: pack.leftOut };
}

/** The packs that a plugin needs, by name: the bench's own, or else new ones from its marketplace. */
async function draftDependencies(
  plugin: Fetched,
  { market, place, seen }: { market: Fetched; place: DraftPlace; seen: Set<string> },
): Promise<{ names: string[]; packs: DraftPack[] }> {
  const found = { names: [] as string[], packs: [] as DraftPack[] };
  for (const needed of dependenciesOf(plugin.files)) {
    if (seen.has(needed)) continue;
    seen.add(needed);
    const isInBench = place.bench.packs.some(({ name }) => name === needed);
    const isListed = pluginsIn(market.files)?.includes(needed);
    if (!isInBench && !isListed) {
      throw new UsageError(
        `${plugin.ownName} depends on the plugin ${needed}, which is not in this source. ` +
          `Add ${needed} first, under that name. Nothing was added.`,
      );
    }
    const fetched = isInBench
      ? { ...plugin, ownName: needed, files: (await verifiedPack(place.bench.pack(needed))).folder }
      : await fetchPlugin(market, needed, place);
    const deeper = await draftDependencies(fetched, { market, place, seen });
    found.names.push(...deeper.names, needed);
    found.packs.push(
      ...deeper.packs,
      ...isInBench ? [] : [await draftPack(fetched, needed, place)],
    );
  }
  return found;
}

/** A pack from git, npm, a folder or a marketplace, with a config that gives it the task. */
export async function draftOther(
  typed: PackSource,
  request: AddRequest,
  place: DraftPlace,
): Promise<Draft> {
  const files = place.newFolder();
  const source = await fetchSource(typed, files, { root: place.bench.root, from: request.from });
  const address = (source.git ?? source.npm ?? source.folder) as string;
  const fallback = basename(address.replace(/\/?\.(git|claude)\/?$/, ""));
  const whole = { source, files, ownName: String(readManifest(files).name ?? fallback) };
  const plugins = pluginsIn(files);
  if (request.plugin === undefined && plugins && !hasManifest(files)) {
    throw marketplaceError(request.source, plugins);
  }
  if (request.plugin !== undefined && !plugins) {
    throw new UsageError(`${request.source} is no marketplace. Leave out --plugin.`);
  }
  const fetched = request.plugin === undefined
    ? whole
    : await fetchPlugin(whole, request.plugin, place);
  const name = place.nameFor(fetched.ownName);
  const seen = new Set([fetched.ownName]);
  const needed = await draftDependencies(fetched, { market: whole, place, seen });
  const text = `{ "packs": [${
    [...needed.names, name].map((one) => JSON.stringify(one)).join(", ")
  }] }`;
  return {
    packs: [await draftPack(fetched, name, place), ...needed.packs],
    configs: [{ name, comments: [], text }],
    needed: {},
  };
}
