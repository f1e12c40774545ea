import { join } from "@std/path";
import { loadRuns, type Selection } from "../analysis/dataset/load_runs.ts";
import { type Analysis, type AnalysisOptions, analyze } from "../analysis/results.ts";
import { messageOf, UsageError } from "../system/errors.ts";
import { realPath, writeAtomic } from "../system/files.ts";
import { runsCsv } from "./csv.ts";
import { htmlReport } from "./html/page.ts";
import { markdownReport } from "./markdown.ts";
import { terminalText } from "./terminal.ts";

/** Writes the four result files into `out`, and returns the text for the terminal. */
export async function publish(
  analysis: Analysis,
  out: string,
  options: { gate?: boolean; table?: string } = {},
): Promise<string> {
  const { results } = analysis;
  const files = Object.entries({
    "results.json": JSON.stringify(results, null, 2) + "\n",
    "results.md": markdownReport(results),
    "runs.csv": await runsCsv(analysis),
    "results.html": await htmlReport(analysis),
    // The user's own table may well be called runs.csv. Letter case is ignored, as macOS does.
  }).filter(([name]) =>
    !options.table ||
    realPath(options.table).toLowerCase() !== realPath(join(out, name)).toLowerCase()
  );
  try {
    for (const [name, content] of files) writeAtomic(join(out, name), content);
  } catch (error) {
    throw new UsageError(
      `${out}: cannot write the results (${
        messageOf(error)
      }). Free it up, or choose another --out.`,
      { cause: error },
    );
  }
  const written = `Wrote ${files.map(([name]) => name).join(", ")}. Open ${
    join(out, "results.html")
  }`;
  return `${terminalText(results, options)}\n\n${written}`;
}

/** `analyze` for a folder of runs, from end to end. */
export function analyzeFolder(
  out: string,
  options: Selection & AnalysisOptions = {},
): Promise<string> {
  return publish(analyze(loadRuns(out, options), options), out);
}
