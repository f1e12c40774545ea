import { join } from "@std/path";
import { parse } from "@std/jsonc";
import { type Bench, loadBench } from "../../bench/bench.ts";
import { embeddedBenchRoot } from "../../bench/embedded.ts";
import { NAME_PATTERN, NAME_RULE } from "../../bench/fields.ts";
import { appendEntry, saveEdited } from "../../bench/jsonc_edit.ts";
import { type PackManifest, packManifestSchema } from "../../bench/pack_schema.ts";
import { UsageError } from "../../system/errors.ts";
import { copyFiles, exists, realPath, remove, writeAtomic } from "../../system/files.ts";
import { tempFolder } from "../../system/places.ts";
import { matchName } from "../../system/suggest.ts";
import { readUserText } from "../../system/user_text.ts";
import { contentsOf } from "../pack.ts";
import { requireContents } from "../require_contents.ts";
import { storePack } from "../store.ts";
import type { AddRequest, Draft, DraftPlace } from "./draft.ts";
import { sourceOf } from "./origin.ts";
import { draftOther } from "./other.ts";
import { draftShipped } from "./shipped.ts";

/** What a bench without the file has. */
const NO_CONFIGS = '{\n  "configs": {\n    "bare": {}\n  }\n}\n';

export interface Added {
  pack: PackManifest;
  configs: string[];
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
  if (!NAME_PATTERN.test(name) || /^configs(\.|$)/i.test(name)) {
    throw new UsageError(`a pack cannot be called "${name}". Give a --name of ${NAME_RULE}.`);
  }
  if (has(bench.packs, name)) throw taken(`a pack "${name}"`);
  return name;
}

async function draftPack(request: AddRequest, place: DraftPlace): Promise<Draft> {
  const builtIn = await loadBench(await embeddedBenchRoot());
  const shipped = builtIn.packs.map(({ name }) => name);
  const name = matchName(request.source, shipped);
  if (name) return await draftShipped({ builtIn, pack: builtIn.pack(name) }, request, place);
  return await draftOther(sourceOf(request, shipped), request, place);
}

/** The configs come last, since they name all the rest. A failure leaves the bench as it was. */
function writeDraft(draft: Draft, root: string, copy: { from: string; to: string } | null): void {
  const files = Object.entries({ ...draft.needed, [`packs/${draft.name}.jsonc`]: draft.manifest })
    .map(([path, text]) => [join(root, path), text])
    .filter(([path]) => !exists(path));
  const configsFile = join(root, "packs", "configs.jsonc");
  let configs = exists(configsFile) ? readUserText(configsFile) : NO_CONFIGS;
  for (const entry of draft.configs) configs = appendEntry(configs, "configs", entry);
  try {
    if (copy) copyFiles(copy.from, copy.to);
    for (const [path, text] of files) writeAtomic(path, text);
    saveEdited(configsFile, configs);
  } catch (error) {
    for (const [path] of files) remove(path);
    if (copy) remove(copy.to);
    throw error;
  }
}

/** Fetches and pins a pack, and adds its manifest and configs to the bench. */
export async function addPack(bench: Bench, request: AddRequest): Promise<Added> {
  const { root } = bench;
  using scratch = tempFolder();
  const files = scratch.path;
  const draft = await draftPack(request, {
    root,
    files,
    nameFor: (own) => nameFor(own, bench, request),
  });
  const { name } = draft;
  const path = join(root, "packs", `${name}.jsonc`);
  const pack = { ...packManifestSchema.parse(parse(draft.manifest)), name, root, path };
  requireContents({ ...pack, ...contentsOf(pack, files), folder: files });
  const clash = draft.configs.find((config) => has(bench.configs, config.name));
  if (clash) throw taken(`a config "${clash.name}"`);

  const home = pack.source.folder && join(root, pack.source.folder);
  const isCopied = home && (realPath(request.source) !== home || request.plugin !== undefined);
  if (isCopied && exists(home)) throw taken(`a folder ${pack.source.folder}`);
  if (!home) await storePack(pack, files);
  writeDraft(draft, root, isCopied ? { from: files, to: home } : null);
  return { pack, configs: draft.configs.map((config) => config.name) };
}
