import { parse } from "@std/jsonc";
import { join } from "@std/path";
import { type Bench, loadBench } from "../../bench/bench.ts";
import { embeddedBenchRoot } from "../../bench/embedded.ts";
import { NAME_PATTERN, NAME_RULE } from "../../bench/fields.ts";
import { appendEntry, type Entry, saveEdited } from "../../bench/jsonc_edit.ts";
import { type PackManifest, packManifestSchema } from "../../bench/pack_schema.ts";
import { UsageError } from "../../system/errors.ts";
import {
  copyFiles,
  exists,
  isInside,
  makeFolder,
  readTextIfAny,
  remove,
  writeAtomic,
  writeJson,
} from "../../system/files.ts";
import { withFolderLock } from "../../system/lock.ts";
import { tempFolder } from "../../system/places.ts";
import { matchName } from "../../system/suggest.ts";
import { readUserText } from "../../system/user_text.ts";
import { storePack } from "../store.ts";
import type { AddHelpers, AddRequest, Draft, DraftPack, DraftPlace } from "./draft.ts";
import { sourceOf } from "./origin.ts";
import { draftOther } from "./other.ts";
import { draftShipped } from "./shipped.ts";

/** What a bench without the file has. */
const NO_CONFIGS = '{\n  "configs": {\n    "bare": {}\n  }\n}\n';

/** Lists what an add is about to make, and is there until the add is whole. */
const JOURNAL = "packs/.adding.json";

/** All that one add puts into a bench. Paths are from the bench's folder. */
interface Additions {
  packs: string[];
  /** To its text. */
  files: Record<string, string>;
  /** To the folder that it is a copy of. */
  folders: Record<string, string>;
  configs: Entry[];
}

/** Takes back an add that was killed before it wrote its configs, and gives the bench as it then is. */
async function undoUnfinishedAdd(root: string): Promise<Bench> {
  const journal = readTextIfAny(join(root, JOURNAL));
  const bench = await loadBench(root);
  if (journal === null) return bench;
  const { packs, paths }: { packs: string[]; paths: string[] } = JSON.parse(journal);
  const isInUse = bench.configs.some((config) => config.packs.some((one) => packs.includes(one)));
  const made = paths.map((path) => join(root, path));
  if (!isInUse) made.filter((path) => isInside(path, join(root, "packs"))).forEach(remove);
  remove(join(root, JOURNAL));
  return await loadBench(root);
}

/** The configs come last, in one write: with them the add is whole, and without them it is undone. */
async function writeAdditions(root: string, additions: Additions): Promise<void> {
  const files = Object.entries(additions.files).filter(([path]) => !exists(join(root, path)));
  const folders = Object.entries(additions.folders);
  const configsFile = join(root, "packs", "configs.jsonc");
  let configs = exists(configsFile) ? readUserText(configsFile) : NO_CONFIGS;
  for (const entry of additions.configs) configs = appendEntry(configs, "configs", entry);
  const paths = [...files, ...folders].map(([path]) => path);
  writeJson(join(root, JOURNAL), { packs: additions.packs, paths });
  try {
    for (const [path, from] of folders) copyFiles(from, join(root, path));
    for (const [path, text] of files) writeAtomic(join(root, path), text);
    saveEdited(configsFile, configs);
  } finally {
    await undoUnfinishedAdd(root);
  }
}

export interface Added {
  pack: PackManifest;
  /** The packs that were added because it depends on them. */
  dependencies: string[];
  configs: string[];
  /** What looks like a part in its source and is not loaded. */
  leftOut: string[];
}

function has(items: readonly { name: string }[], name: string): boolean {
  return matchName(name, items.map((item) => item.name)) !== undefined;
}

function taken(what: string): UsageError {
  return new UsageError(
    `the bench already has ${what}, so nothing was added. Give another --name.`,
  );
}

function asName(text: string): string {
  return text.normalize().replace(/[^\p{L}\p{M}\p{N}._+-]+/gu, "-").replace(/^[._+-]+/, "");
}

/** A second version of a pack is named after its ref. */
function nameFor(own: string, bench: Bench, { name: given, ref }: AddRequest): string {
  const isSecond = ref !== undefined && has(bench.packs, asName(own));
  const name = given?.normalize() ?? asName(isSecond ? `${own}-${ref}` : own);
  requireFreeName(name, bench);
  return name;
}

function requireFreeName(name: string, bench: Bench): void {
  if (!NAME_PATTERN.test(name) || /^configs(\.|$)/i.test(name)) {
    throw new UsageError(`a pack cannot be called "${name}". Give a --name of ${NAME_RULE}.`);
  }
  if (has(bench.packs, name)) throw taken(`a pack "${name}"`);
}

async function draftPack(request: AddRequest, place: DraftPlace): Promise<Draft> {
  const builtIn = await loadBench(await embeddedBenchRoot());
  const shipped = builtIn.packs.map(({ name }) => name);
  const name = matchName(request.source, shipped);
  if (name) return await draftShipped({ builtIn, pack: builtIn.pack(name) }, request, place);
  return await draftOther(sourceOf(request, shipped), request, place);
}

function manifestOf({ name, manifest }: DraftPack, root: string): PackManifest {
  const path = join(root, "packs", `${name}.jsonc`);
  return { ...packManifestSchema.parse(parse(manifest)), name, root, path };
}

async function addToBench(bench: Bench, request: AddRequest, helpers: AddHelpers): Promise<Added> {
  const { root } = bench;
  using scratch = tempFolder();
  const copies: string[] = [];
  const { packs, configs, needed } = await draftPack(request, {
    ...helpers,
    bench,
    newFolder(): string {
      copies.push(makeFolder(join(scratch.path, crypto.randomUUID())));
      return copies[copies.length - 1];
    },
    nameFor: (own) => nameFor(own, bench, request),
  }).catch((error) => {
    // The user knows the source, and has never seen our copies of it.
    for (const copy of error instanceof UsageError ? copies : []) {
      error.message = error.message.replaceAll(copy, () => request.source);
    }
    throw error;
  });
  const clash = configs.find((config) => has(bench.configs, config.name));
  if (clash) throw taken(`a config "${clash.name}"`);
  const files = { ...needed };
  const folders: Record<string, string> = {};
  for (const pack of packs) {
    requireFreeName(pack.name, bench);
    const manifest = manifestOf(pack, root);
    const home = `packs/${pack.name}`;
    files[`${home}.jsonc`] = pack.manifest;
    if (pack.isCopied && exists(join(root, home))) throw taken(`a folder ${home}`);
    if (pack.isCopied) folders[home] = pack.files;
    if (!manifest.source.folder) await storePack(manifest, pack.files);
  }
  const names = packs.map(({ name }) => name);
  await writeAdditions(root, { packs: names, files, folders, configs });
  return {
    pack: manifestOf(packs[0], root),
    dependencies: names.slice(1),
    configs: configs.map(({ name }) => name),
    leftOut: packs[0].leftOut,
  };
}

/** Fetches and pins a pack, and adds its manifest and configs to the bench. Adds take turns. */
export function addPack(root: string, request: AddRequest, helpers: AddHelpers): Promise<Added> {
  return withFolderLock("packs", root, async () => {
    return await addToBench(await undoUnfinishedAdd(root), request, helpers);
  });
}
