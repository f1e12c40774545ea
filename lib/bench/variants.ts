import { basename, join, relative } from "@std/path";
import { exists, isFolder, namesIn } from "../system/files.ts";
import { nameOfFolder } from "./fields.ts";
import { findEntry } from "./foreign/folders.ts";
import { type PackManifest, packManifestSchema } from "./pack_schema.ts";

/** Any of these makes a folder a Claude Code plugin or a set of skills. */
const MARKS = [
  ".claude-plugin/plugin.json",
  "skills",
  "commands",
  "agents",
  "hooks/hooks.json",
  ".claude",
];

function holdsPack(folder: string): boolean {
  return MARKS.some((mark) => exists(join(folder, mark))) ||
    ["", ...namesIn(folder)].some((name) => findEntry(join(folder, name), "SKILL.md"));
}

function manifestFor(folder: string, root: string): PackManifest {
  // A `.claude` folder is laid out for a project, whose settings a plugin cannot carry.
  const isProject = exists(join(folder, ".claude")) && !exists(join(folder, ".claude-plugin"));
  const manifest = packManifestSchema.parse({
    description: `Found in variants/${basename(folder)}`,
    source: { folder: relative(root, folder) },
    wiring: isProject ? "project" : "plugin",
  });
  return { ...manifest, name: nameOfFolder(folder), root, path: null };
}

/** A pack for each folder in variants/ that holds a plugin or skills. */
export function readVariants(root: string): PackManifest[] {
  return namesIn(join(root, "variants"))
    .filter((name) => !/^[._]/.test(name))
    .map((name) => join(root, "variants", name))
    .filter((folder) => isFolder(folder) && holdsPack(folder))
    .map((folder) => manifestFor(folder, root));
}
