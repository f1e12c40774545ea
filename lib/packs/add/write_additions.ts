import { join } from "@std/path";
import { type Bench, loadBench } from "../../bench/bench.ts";
import { appendEntry, type Entry, saveEdited } from "../../bench/jsonc_edit.ts";
import {
  copyFiles,
  exists,
  isInside,
  readTextIfAny,
  remove,
  writeAtomic,
  writeJson,
} from "../../system/files.ts";
import { readUserText } from "../../system/user_text.ts";

/** What a bench without the file has. */
const NO_CONFIGS = '{\n  "configs": {\n    "bare": {}\n  }\n}\n';

/** Lists what an add is about to make, and is there until the add is whole. */
const JOURNAL = "packs/.adding.json";

/** All that one add puts into a bench. Paths are from the bench's folder. */
export interface Additions {
  packs: string[];
  /** To its text. */
  files: Record<string, string>;
  /** To the folder that it is a copy of. */
  folders: Record<string, string>;
  configs: Entry[];
}

/** Takes back an add that was killed before it wrote its configs, and gives the bench as it then is. */
export async function undoUnfinishedAdd(root: string): Promise<Bench> {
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
export async function writeAdditions(root: string, additions: Additions): Promise<void> {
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
