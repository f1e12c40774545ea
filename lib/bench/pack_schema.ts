import { z } from "zod";
import { wiringSchema } from "./config_schema.ts";
import { benchPath, workPath } from "./fields.ts";

export const packSourceSchema = z.strictObject({
  git: z.string().optional(),
  commit: z.string().min(1).optional().describe(
    "A full commit id, or a tag or branch for `flowbench packs pin` to turn into one",
  ),
  npm: z.string().optional(),
  version: z.string().min(1).optional().describe("Likewise, an exact version"),
  folder: benchPath.optional(),
  path: workPath.optional().describe("The pack's folder within a git or npm source"),
  plugin: z.record(z.string(), z.unknown()).optional().describe(
    "What its marketplace says of a plugin, as keys for its plugin.json",
  ),
}).refine(({ path, plugin, ...origin }) => {
  const keys = Object.keys(origin).sort().join();
  return ["commit,git", "npm,version"].includes(keys) || (keys === "folder" && !path && !plugin);
}, "git and commit, npm and version, or folder alone");

export const setupFileSchema = z.strictObject({
  path: workPath.describe(
    "Where it goes in the work copy; `{instructions}` is the agent's instruction file",
  ),
  from: workPath.optional().describe("A file in the pack"),
  text: z.string().optional(),
}).refine((file) => (file.from === undefined) !== (file.text === undefined), "either from or text");

export const installSchema = z.strictObject({
  run: z.string().min(1).describe(
    "A shell command that installs the pack in a work copy, laid out for Claude Code",
  ),
  build: z.string().optional().describe(
    "A shell command that puts its programs in $TOOLS/bin, once, with a network",
  ),
  dropHooks: z.array(z.string().min(1)).default([]).describe(
    "Hooks whose command holds one of these are left out",
  ),
});

const variable = z.string().regex(
  /^(?!(PATH|HOME|TMPDIR)$)[A-Za-z_]\w*$/,
  "a variable other than PATH, HOME or TMPDIR",
);

export const packManifestSchema = z.strictObject({
  $schema: z.string().optional(),
  title: z.string().trim().min(1).optional().describe(
    "What a report calls it. Default: its name, with a capital",
  ),
  description: z.string().default("").describe("Shown by `packs list`"),
  source: packSourceSchema.describe(
    "`git` and `commit`, `npm` and `version`, or `folder`. Add `path` for a subfolder",
  ),
  hash: z.string().optional().describe("Of the content; `flowbench packs pin` writes it"),
  wiring: wiringSchema.default("project").describe("`project` or `plugin`"),
  opencodePlugin: workPath.optional().describe("The pack's entry file as an OpenCode plugin"),
  registers: z.array(z.string()).optional().describe(
    "The commands and skills of a plugin that makes them in code",
  ),
  tried: z.enum(["rehearsed", "stand-in"]).optional().describe(
    "`rehearsed` on the real pack, or only on a `stand-in` of its shape",
  ),
  onlyFor: z.array(z.string()).min(1).optional().describe(
    "The only agents that it works with; default: all",
  ),
  needs: z.array(z.string()).optional().describe("Programs that must be on PATH"),
  allow: z.array(z.string()).optional().describe(
    "Commands that its skills prescribe, for a listed shell",
  ),
  install: installSchema.optional().describe(
    "For a pack that has an installer: `run`, `build` and `dropHooks`",
  ),
  dependenciesAsOf: z.iso.date().optional().describe(
    "Its npm dependencies are resolved as on this day",
  ),
  env: z.record(variable, z.string()).optional().describe(
    "Variables for its installer and the worker, such as a telemetry switch",
  ),
  setupFiles: z.array(setupFileSchema).default([]).describe(
    "Each appends a `text`, or a file `from` the pack, to a `path` such as `{instructions}`. JSON is merged",
  ),
  designSkills: z.array(z.string()).default([]).describe(
    "Skills that end at a design. Coding under one is billed to `implementation (no skill)`",
  ),
  helperSkills: z.array(z.string()).optional().describe(
    "Skills that hand the bill back to the one that called them",
  ),
  phases: z.record(z.string(), z.array(z.string())).default({}).describe(
    "Maps a phase to the skills that make it up",
  ),
});

export type PackSource = z.infer<typeof packSourceSchema>;

export interface PackManifest extends z.infer<typeof packManifestSchema> {
  name: string;
  /** The bench's folder. */
  root: string;
  /** The manifest's file; null for a pack that needs none. */
  path: string | null;
}
