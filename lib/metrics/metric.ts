import { z } from "zod";
import type { MetricOptions } from "../bench/task_schema.ts";
import type { TurnRecord } from "../store/ledger.ts";
import type { MilestoneScore } from "../store/score.ts";
import type { MetricContext } from "./context.ts";

/** A number in score.json that is null where it was not or could not be measured. */
export const measured = z.number().nullable().default(null);

/** How the report writes a number. A `share` of 0.25 is 25%, and a `change` of 0.25 is +25%. */
export type Unit = "number" | "share" | "change" | "usd";

/** One number of a run. results.json has its mean over each arm's runs of a task. */
export interface MetricValue<Fields> {
  key: string;
  /** The name of its row in the report. */
  label: string;
  unit: Unit;
  /** A yes counts as 1. Default: the field named `key`. */
  read?(fields: Fields): number | boolean | null;
  /** It also gets a column in runs.csv and a line in `show`. */
  perRun?: boolean;
}

/** One arm's entry in a row of the report: words, a number, or a number for each milestone. */
export interface MetricRow {
  label: string;
  value: string | number | null | (number | null)[];
  /** Default: `number`. */
  unit?: Unit;
  /** How many runs the value is the mean of. */
  runs?: number;
}

/** What a run spent, on the cost basis that the analysis uses. */
export interface RunSpend {
  usd: number | null;
  turns: number | null;
  usdByMilestone: (number | null)[];
}

/** One arm's runs of one task. */
export interface MeasuredRuns<Fields> {
  runs: (RunSpend & { fields: Fields })[];
  /** The same arm's runs of another task. */
  runsOf(task: string): RunSpend[];
}

/** A run's ledger, after `reaccount` has rebuilt it. */
export interface NewLedger {
  turns: readonly TurnRecord[];
  milestones: readonly MilestoneScore[];
}

/** Something that is measured of one run. docs/extending.md has a worked example. */
export interface Metric<
  Fields extends z.ZodObject = z.ZodObject,
  Options extends z.ZodObject = z.ZodObject,
  Summary extends object = object,
> extends MetricOptions<Options> {
  name: string;
  /** Its keys under `trust` in score.json. Give each a default, since older runs lack it. */
  fields: Fields;
  /** Runs only when asked for by name. Otherwise a run keeps the fields that it had. */
  onRequest?: boolean;
  /** Fields that it leaves out get their defaults. */
  measure(
    context: MetricContext,
    options: z.output<Options>,
  ): z.input<Fields> | Promise<z.input<Fields>>;
  /** The fields that change with the ledger, if it has any. */
  reaccount?(fields: z.output<Fields>, ledger: NewLedger): Partial<z.output<Fields>>;
  /** Sentences for a run's page in the report. */
  remarks?(fields: z.output<Fields>): string[];
  values?: MetricValue<z.output<Fields>>[];
  /** Its keys in results.json that are not plain means. */
  summarize?(runs: MeasuredRuns<z.output<Fields>>): Summary;
  /** The report's rows for those keys. They come before the rows of `values`. */
  rows?(summary: Summary): MetricRow[];
}

/** Infers the types of a metric's methods from its schemas. */
export function defineMetric<
  Fields extends z.ZodObject,
  Options extends z.ZodObject,
  Summary extends object,
>(metric: Metric<Fields, Options, Summary>): Metric<Fields, Options, Summary> {
  return metric;
}
