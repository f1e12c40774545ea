import type { Run } from "../../analysis/dataset/dataset.ts";
import type { Analysis } from "../../analysis/results.ts";
import type { Cell } from "../../analysis/summaries/cells.ts";
import type { Panel } from "../document.ts";

/** What every section is built from. */
export interface ReportInput extends Analysis {
  /** The evidence of the runs that fit on the page. Any section may link to it. */
  panels: ReadonlyMap<Run, Panel>;
  /** A cell for each arm, with its runs of all tasks together. */
  overAllTasks: Cell[];
  /** There are too many tasks to show a table for each. */
  hasManyTasks: boolean;
  /** The user gave `--gate`. */
  asksForGate: boolean;
}
