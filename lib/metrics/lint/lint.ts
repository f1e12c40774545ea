import { z } from "zod";
import { isCode } from "../../languages/file_kinds.ts";
import { hasSection, type Linter } from "../../languages/linter.ts";
import { LANGUAGES } from "../../languages/registry.ts";
import { sum } from "../../stats/summary.ts";
import { changesBetween } from "../../system/git/diff.ts";
import { globMatcher } from "../../system/globs.ts";
import { shellQuote } from "../../system/text.ts";
import type { MetricContext } from "../context.ts";
import { defineMetric } from "../metric.ts";
import { touchedPaths, undone, wholeChange, type Work } from "../work/work.ts";

/** Line numbers shift when code above them changes, so findings are compared without numbers. */
function withoutNumbers(finding: string): string {
  return finding.replace(/\d+/g, "#");
}

/** The findings of `after` that `before` does not account for. Each old one excuses one. */
export function newFindings(before: readonly string[], after: readonly string[]): string[] {
  const unmatched = before.map(withoutNumbers);
  return after.filter((finding) => {
    const index = unmatched.indexOf(withoutNumbers(finding));
    if (index >= 0) unmatched.splice(index, 1);
    return index < 0;
  });
}

function linesNaming(files: readonly string[], output: string): string[] {
  return output.split("\n").filter((line) => files.some((file) => line.includes(file)));
}

const LINT_SECONDS = 300;

const resultSchema = z.looseObject({
  linter: z.string(),
  /** Null if the linter could not be run. */
  new_findings: z.array(z.string()).nullable(),
});

type LintResult = z.infer<typeof resultSchema>;

/** The linters that the repo had set up before the change. */
async function lintersOf(work: Work, changed: readonly string[]): Promise<Linter[]> {
  const { before } = wholeChange(work);
  const found = [];
  for (const linter of LANGUAGES.flatMap(({ linters }) => linters ?? [])) {
    if (!changed.some((path) => linter.extension.test(path))) continue;
    const hasFile = before.paths.some(globMatcher(linter.configFiles));
    if (hasFile || await hasSection(linter, before)) found.push(linter);
  }
  return found;
}

function statedLinter(command: string): Linter {
  return { name: command, command, extension: /./, configFiles: [] };
}

/** What a linter finds in `files`, with the changes to `undo` undone. Null if it did not run. */
async function findingsIn(
  files: readonly string[],
  { linter, undo, context }: { linter: Linter; undo: readonly string[]; context: MetricContext },
): Promise<string[] | null> {
  if (files.length === 0) return [];
  const script = [
    'echo "$WORK"',
    'PATH="$WORK/node_modules/.bin:$PATH"',
    // A name that starts with a dash would be read as a flag.
    `set -- ${files.map((file) => shellQuote(file.replace(/^-/, "./-"))).join(" ")}`,
    "exec 2>&1",
    linter.command,
  ];
  const check = {
    command: script.join("\n"),
    format: "exit" as const,
    timeoutSeconds: LINT_SECONDS,
  };
  using variant = await context.openVariant(check, await undone(context.work, undo));
  const { green, stdout } = await variant.run();
  // Each copy lies in another folder, which must not make an old finding look new.
  const [work, ...printed] = stdout.split("\n");
  const output = printed.join("\n").replaceAll(`${work}/`, "");
  const findings = linter.readFindings?.(output) ?? linesNaming(files, output);
  return green || findings.length > 0 ? findings : null;
}

async function runLinter(linter: Linter, context: MetricContext): Promise<LintResult> {
  const { before, after } = wholeChange(context.work);
  const changed = touchedPaths(context.work);
  const files = changed.filter((path) => isCode(path) && linter.extension.test(path))
    .filter((path) => after.entries.has(path));
  // The worker is held to the repo's rules, not to rules that it wrote itself.
  const isConfig = globMatcher([
    ...linter.configFiles,
    ...Object.keys(linter.configSections ?? {}),
  ]);
  const found = await findingsIn(files, { linter, context, undo: changed.filter(isConfig) });
  if (!found?.length) return { linter: linter.name, new_findings: found };
  const changes = await changesBetween(before.gitDir, [before.commit, after.commit], {
    renames: true,
  });
  const kept = changes.filter(({ path, oldMode }) => oldMode !== null && files.includes(path));
  const old = await findingsIn(kept.map(({ oldPath }) => oldPath), {
    linter,
    context,
    undo: changed,
  });
  // A finding moves with its file.
  const moved = old?.map((finding) => {
    const named = kept.filter(({ oldPath }) => finding.includes(oldPath));
    const [file] = named.sort((a, b) => b.oldPath.length - a.oldPath.length);
    return file ? finding.replaceAll(file.oldPath, () => file.path) : finding;
  });
  return { linter: linter.name, new_findings: moved ? newFindings(moved, found) : null };
}

/** What the repo's own linters and formatters find in the change that they did not find before. */
export const lint = defineMetric({
  name: "lint",
  options: z.object({
    linters: z.array(z.string().min(1)).optional().describe(
      'Commands that check the files "$@" and print a line for each finding; default: detected',
    ),
  }),
  fields: z.object({ lint: z.array(resultSchema).default([]) }),

  async measure(context, { linters: stated }) {
    if (context.run === null) return {};
    const linters = stated?.map(statedLinter) ??
      await lintersOf(context.work, touchedPaths(context.work));
    const results = [];
    for (const linter of linters) results.push(await runLinter(linter, context));
    return { lint: results };
  },

  remarks: ({ lint }) =>
    lint.flatMap(({ linter, new_findings: findings }) => {
      if (findings === null) return [`${linter} could not be run.`];
      return findings.length > 0 ? [`New findings of ${linter}: ${findings.join("; ")}`] : [];
    }),

  values: [{
    key: "lint_findings",
    label: "new linter findings",
    unit: "number",
    read({ lint }): number | null {
      const counts = lint.flatMap(({ new_findings }) => new_findings?.length ?? []);
      return counts.length > 0 ? sum(counts) : null;
    },
  }],
});
