import { join } from "@std/path";
import { z } from "zod";
import { isProse } from "../../languages/file_kinds.ts";
import type { IsTest } from "../../languages/test_files.ts";
import { sum } from "../../stats/summary.ts";
import { isFolder, walk } from "../../system/files.ts";
import { changesBetween } from "../../system/git/diff.ts";
import { changedPaths } from "../../system/git/tree.ts";
import type { MetricContext } from "../context.ts";
import { defineMetric } from "../metric.ts";
import { wholeChange, type Work } from "../work/work.ts";
import { type FileRole, fileRoles } from "./file_roles.ts";

/** Lines are those added plus those removed. */
export const footprintSchema = z.looseObject({
  source_lines: z.number(),
  source_files: z.number(),
  test_lines: z.number(),
  /** Null if the task has no reference patch. */
  reference_source_lines: z.number().nullable(),
  reference_source_files: z.number().nullable(),
  /** Plans and notes, also those that git ignores. */
  notes: z.array(z.string()),
  note_lines: z.number(),
  /** New files that are neither source, tests nor notes. */
  stray_files: z.array(z.string()),
});

/** Path to changed lines. A binary file has none. */
type Lines = Map<string, number>;

async function changedLines({ repo, base, snapshots }: Work): Promise<Lines> {
  const changes = await changesBetween(repo, [base, snapshots.at(-1)!]);
  return new Map(changes.map(({ path, lines }) => [path, lines]));
}

/** Some workflows keep their plans in a folder that git ignores. */
function ignoredNotes({ run }: MetricContext): Lines {
  if (run === null) return new Map();
  const folder = run.stored.paths.artifacts;
  const linesOf = (path: string): number =>
    Deno.readTextFileSync(join(folder, path)).trimEnd().split("\n").length;
  return new Map(walk(folder).filter(isProse).map((path) => [path, linesOf(path)]));
}

function addedFiles(work: Work): string[] {
  const { before, after } = wholeChange(work);
  return changedPaths(before, after).filter((path) => !before.entries.has(path));
}

/** A reference that is a script, as Harbor's are, may take minutes. It is not run just for this. */
async function referenceChange(
  { task, withReference }: MetricContext,
): Promise<{ lines: Lines; added: string[]; isTest: IsTest } | null> {
  if (task.milestones.some(({ reference }) => reference && isFolder(reference))) return null;
  return await withReference(async (solution) => ({
    lines: await changedLines(solution),
    added: addedFiles(solution),
    isTest: solution.isTest,
  }));
}

function total(lines: Lines): number {
  return sum([...lines.values()]);
}

async function measureFootprint(context: MetricContext): Promise<z.infer<typeof footprintSchema>> {
  const { work, task } = context;
  const reference = await referenceChange(context);
  const roleOf = fileRoles({
    base: new Set(wholeChange(work).before.paths),
    expected: new Set(reference?.added),
    source: task.source,
    isTest: (path) => (reference?.lines.has(path) ? reference : work).isTest(path),
  });
  const only = (role: FileRole, lines: Lines): Lines =>
    new Map([...lines].filter(([path]) => roleOf(path) === role));

  const lines = await changedLines(work);
  const source = only("source", lines);
  const referenceSource = reference && only("source", reference.lines);
  const notes = new Map([...only("note", lines), ...ignoredNotes(context)]);
  return {
    source_lines: total(source),
    source_files: source.size,
    test_lines: total(only("test", lines)),
    reference_source_lines: referenceSource && total(referenceSource),
    reference_source_files: referenceSource && referenceSource.size,
    notes: [...notes.keys()],
    note_lines: total(notes),
    stray_files: [...only("stray", lines).keys()],
  };
}

/** How much a reviewer has to read. */
export const footprint = defineMetric({
  name: "footprint",
  fields: z.object({ footprint: footprintSchema.nullable().default(null) }),
  measure: async (context) => ({ footprint: await measureFootprint(context) }),

  remarks({ footprint }): string[] {
    const stray = footprint?.stray_files ?? [];
    return stray.length > 0 ? [`It left these files behind: ${stray.join(", ")}.`] : [];
  },

  values: [{
    key: "source_lines",
    label: "source lines changed",
    unit: "number",
    read: ({ footprint }) => footprint?.source_lines ?? null,
    perRun: true,
  }, {
    key: "reference_source_lines",
    label: "source lines of the reference",
    unit: "number",
    read: ({ footprint }) => footprint?.reference_source_lines ?? null,
  }, {
    key: "source_files",
    label: "source files changed",
    unit: "number",
    read: ({ footprint }) => footprint?.source_files ?? null,
  }, {
    key: "note_lines",
    label: "lines of plans and notes",
    unit: "number",
    read: ({ footprint }) => footprint?.note_lines ?? null,
  }, {
    key: "stray_files",
    label: "files left behind",
    unit: "number",
    read: ({ footprint }) => footprint?.stray_files.length ?? null,
  }],
});
