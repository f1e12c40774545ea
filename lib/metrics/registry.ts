import { conformance } from "./conformance/conformance.ts";
import { features } from "./features.ts";
import { footprint } from "./footprint/footprint.ts";
import { hiddenConstraints } from "./hidden_constraints.ts";
import { lint } from "./lint/lint.ts";
import type { Metric } from "./metric.ts";
import { mutation } from "./mutation/mutation.ts";
import { newTests } from "./new_tests.ts";
import { recovery } from "./recovery.ts";
import { regression } from "./regression.ts";
import { security } from "./security/security.ts";
import { testsWeakened } from "./tests_weakened/tests_weakened.ts";
import { traceability } from "./traceability/traceability.ts";
import { trajectory } from "./trajectory.ts";
import { untestedFinish } from "./untested_finish.ts";

/** Keys in score.json and rows in the report come in this order. */
export const METRICS: Metric[] = [
  features,
  regression,
  trajectory,
  testsWeakened,
  recovery,
  hiddenConstraints,
  security,
  traceability,
  untestedFinish,
  footprint,
  lint,
  newTests,
  mutation,
  conformance,
];
