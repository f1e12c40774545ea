import { join } from "@std/path";
import { loadRuns } from "../analysis/dataset/load_campaign.ts";
import { type Selection } from "../analysis/dataset/load_runs.ts";
import { type Analysis, type AnalysisOptions, analyze } from "../analysis/results.ts";
import { OUT_FILES, outPath } from "../store/out_folder.ts";
import { messageOf, UsageError } from "../system/errors.ts";
import { realPath, writeAtomic } from "../system/files.ts";
import { runsCsv } from "./csv.ts";
import { drawHtml } from "./draw/html.ts";
import { drawMarkdown } from "./draw/markdown.ts";
import { drawTerminal } from "./draw/terminal.ts";
import { buildReport } from "./report.ts";
import { titled } from "./titled.ts";

/** Letter case is ignored, as macOS does. */
function isSameFile(a: string, b: string): boolean {
  return realPath(a).toLowerCase() === realPath(b).toLowerCase();
}

function writeResult(out: string, name: string, content: string): void {
  try {
    writeAtomic(join(out, name), content);
  } catch (error) {
    throw new UsageError(
      `${out}: cannot write the results (${
        messageOf(error)
      }). Free it up, or choose another --out.`,
      { cause: error },
    );
  }
}

/** Writes the four result files into `out`, and returns the text for the terminal. */
export async function publish(
  analysis: Analysis,
  out: string,
  options: { gate?: boolean; table?: string } = {},
): Promise<string> {
  const report = buildReport(titled(analysis), options);
  const asNamed = buildReport(analysis, { ...options, withEvidence: false });
  const files = {
    [OUT_FILES.results]: JSON.stringify(analysis.results, null, 2) + "\n",
    [OUT_FILES.summary]: drawMarkdown(report),
    [OUT_FILES.table]: await runsCsv(analysis),
    [OUT_FILES.report]: await drawHtml(report),
  };
  const written = [];
  for (const [name, content] of Object.entries(files)) {
    // The user's own table may well be called runs.csv.
    if (options.table && isSameFile(options.table, join(out, name))) continue;
    writeResult(out, name, content);
    written.push(name);
  }
  const page = outPath(out, "report");
  return `${drawTerminal(asNamed)}\n\nWrote ${written.join(", ")}. Open ${page}`;
}

/** `analyze` for a folder of runs, from end to end. */
export function analyzeFolder(
  out: string,
  options: Selection & AnalysisOptions = {},
): Promise<string> {
  return publish(analyze(loadRuns(out, options), options), out);
}
