import type { Run } from "../../analysis/dataset/dataset.ts";
import type { Analysis } from "../../analysis/results.ts";
import type { Panel } from "../document.ts";

/** What every section is built from. */
export interface ReportInput extends Analysis {
  /** The evidence of the runs that fit on the page. Any section may link to it. */
  panels: ReadonlyMap<Run, Panel>;
  /** The user gave `--gate`. */
  asksForGate: boolean;
}
