import { join } from "@std/path";
import { parse } from "@std/jsonc";
import type { Bench } from "../../bench/bench.ts";
import type { ConfigEntry } from "../../bench/config_schema.ts";
import { entriesAt, type Entry, setValue } from "../../bench/jsonc_edit.ts";
import type { PackManifest } from "../../bench/pack_schema.ts";
import { BlockedError, UsageError } from "../../system/errors.ts";
import { copyFiles } from "../../system/files.ts";
import { hashValue } from "../../system/hash.ts";
import { readUserText } from "../../system/user_text.ts";
import { pinnedText } from "../pin.ts";
import { download, withVersion } from "../source.ts";
import { hashFiles, isFetched, packFolder, verifyPack } from "../store.ts";
import type { AddRequest, Draft, DraftPlace } from "./draft.ts";
import { readPack } from "../pack.ts";

/** Under another name, a pack's first config takes that name, and the others start with it. */
function renamed(entries: readonly Entry[], name: string): Entry[] {
  const nameOf = (config: string): string =>
    config === entries[0].name ? name : `${name}-${config}`;
  return entries.map((entry) => {
    const config = parse(entry.text) as ConfigEntry;
    // Edits without formatting, since the text is indented for its place in the file.
    const withValue = (text: string, before: unknown, after: unknown): string =>
      text.replace(JSON.stringify(before), () => JSON.stringify(after));
    let { text } = entry;
    if (config.packs) text = withValue(text, config.packs, [name]);
    if (config.extends) text = withValue(text, config.extends, nameOf(config.extends));
    return { ...entry, name: nameOf(entry.name), text };
  });
}

/** Fills `files`, and gives the manifest's text for that version. */
async function fetchShipped(
  pack: PackManifest,
  request: AddRequest,
  files: string,
): Promise<string> {
  const { ref, from } = request;
  const text = readUserText(pack.path as string);
  if (pack.source.folder && ref) {
    throw new UsageError(`${pack.name} comes with flowbench in one version. Leave out --ref.`);
  }
  const isHere = !ref && !from && isFetched(pack) && verifyPack(pack).length === 0;
  let { source } = pack;
  try {
    if (isHere) copyFiles(packFolder(pack), files);
    else source = withVersion(source, await download(source, files, { ref, from }));
  } catch (error) {
    if (!(error instanceof BlockedError)) throw error;
    const wayOut = "On a closed network, give a clone or a mirror with --from PATH_OR_URL.";
    throw new BlockedError(`${error.message}\n${wayOut}`, { cause: error });
  }
  if (source.folder || (!ref && pack.hash)) return text;
  const pinned = pinnedText(text, { ...pack, source, hash: hashValue(hashFiles(files)) });
  if (!ref) return pinned;
  // What the manifest says of its own version does not hold for another.
  return setValue(
    setValue(pinned, ["tried"], undefined),
    ["description"],
    `${pack.name} at ${ref}`,
  );
}

/** A pack that comes with flowbench, with the configs that use it alone, and their rules. */
export async function draftShipped(
  { builtIn, pack }: { builtIn: Bench; pack: PackManifest },
  request: AddRequest,
  place: DraftPlace,
): Promise<Draft> {
  if (request.plugin) throw new UsageError(`${pack.name} is no marketplace. Leave out --plugin.`);
  const name = place.nameFor(pack.name);
  const files = place.newFolder();
  let manifest = await fetchShipped(pack, request, files);
  if (pack.source.folder) manifest = setValue(manifest, ["source", "folder"], `packs/${name}`);

  const read = (path: string): string => readUserText(join(builtIn.root, path));
  const configs = builtIn.configs.filter(({ packs }) => packs.join() === pack.name);
  const entries = entriesAt(read("packs/configs.jsonc"), "configs")
    .filter((entry) => configs.some((config) => config.name === entry.name));
  const rules = configs.flatMap(({ conformanceFile }) => conformanceFile ?? []);
  const drafted = { ...pack, name, hash: hashValue(hashFiles(files)) };
  const { leftOut } = await readPack(drafted, files, place.loadPlugin);
  return {
    packs: [{ name, manifest, files, isCopied: pack.source.folder !== undefined, leftOut }],
    configs: name === pack.name ? entries : renamed(entries, name),
    needed: Object.fromEntries(rules.map((path) => [path, read(path)])),
  };
}
