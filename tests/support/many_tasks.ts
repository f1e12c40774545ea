import { seededRandom } from "../../lib/stats/random.ts";
import { writeRun } from "./fake_runs.ts";

/** `flow` wins on features, loses on fixes, and pays for a plan and a review. */
const PASS_RATES = { bare: { feature: 0.3, fix: 0.85 }, flow: { feature: 0.92, fix: 0.65 } };
const STAGES = {
  bare: { "(none)": 1 },
  flow: { "(none)": 0.45, "/plan": 0.2, "review [subagent]": 0.35 },
};
const FAULTS = [{}, {}, { caps: ["timeout"] }, { typecheck: false }];

/** Made-up runs of `bare` and `flow`, the same each time. Every third task is a fix. */
export function writeManyTasks(out: string, { tasks, reps = 1 }: { tasks: number; reps?: number }) {
  const random = seededRandom(1);
  for (let number = 1; number <= tasks; number++) {
    const label = number % 3 === 0 ? "fix" : "feature";
    const size = 0.15 + random() * 0.35;
    for (let rep = 1; rep <= reps; rep++) {
      for (const config of ["bare", "flow"] as const) {
        const passed = random() < PASS_RATES[config][label];
        const fault = passed ? {} : FAULTS[Math.floor(random() * FAULTS.length)];
        const trust = {
          features: Number(passed),
          untested_finish: random() < (config === "bare" ? 0.4 : 0.05),
        };
        writeRun(out, {
          config,
          rep,
          task: `${label}-${number}`,
          passed,
          usd: size * (config === "bare" ? 1 : 1.9) * (0.8 + random() * 0.4),
          stages: STAGES[config],
          meta: { reveals: random() < 0.5 ? { "old-data": ["R2"] } : {} },
          score: { ...fault, trust, labels: [label, size > 0.35 ? "large" : "small"] },
        });
      }
    }
  }
}
