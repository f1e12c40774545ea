import { cost } from "./cost.ts";
import { footprint } from "./footprint.ts";
import type { Measure } from "./measure.ts";
import { quality } from "./quality.ts";

/** In the order of results.json and of the report. */
export const MEASURES: Measure[] = [
  quality,
  cost,
  footprint,
];
