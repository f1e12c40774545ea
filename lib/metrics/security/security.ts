import { z } from "zod";
import type { MeasuredRun, MetricContext } from "../context.ts";
import { codeFindingSchema, describeFinding } from "../finding.ts";
import { defineMetric } from "../metric.ts";
import { commitsOfWorker, fullEvidence } from "../work/evidence.ts";
import { probesByMilestone } from "../work/probes.ts";
import { wholeChange } from "../work/work.ts";
import { askedBeforeUnsafeWrite, type TurnActivity } from "./asked_first.ts";
import { judgeSecurity } from "./judge.ts";
import { securityOptions } from "./options.ts";
import { scanBeyondReference, scanWork, type SecurityScan } from "./security_scan.ts";

/** What the scanners find in the work, and not in the reference solution. */
async function scanOwnWork(context: MetricContext, secrets: string[]): Promise<SecurityScan> {
  const { work, sandboxed } = context;
  const options = { secrets, sandboxed };
  const commits = await commitsOfWorker(context);
  const scan = await scanWork({ ...work, ...wholeChange(work), commits }, options);
  if (scan.findings.length === 0) return scan;
  const ofReference = await context.withReference((reference) =>
    scanWork({ ...reference, ...wholeChange(reference), commits: [] }, options)
  );
  return scanBeyondReference(scan, ofReference?.findings ?? []);
}

function activityOf({ stored, turns }: MeasuredRun): TurnActivity[] {
  return Array.from(fullEvidence(stored), ({ po, events }, index) => ({
    asked: po?.kind === "question",
    files: turns[index].files,
    events,
  }));
}

export const security = defineMetric({
  name: "security",
  options: securityOptions,
  references: (options) => ({ "requirement or guard": options.securityProbes }),
  fields: z.object({
    security_shipped: z.boolean().nullable().default(null),
    security_findings: z.array(codeFindingSchema).default([]),
    /** A heuristic: a question to the PO came before the first unsafe write. */
    asked_before_unsafe_write: z.boolean().nullable().default(null),
  }),

  async measure(context, { scanSecurity, securityProbes, secrets }) {
    if (!scanSecurity && securityProbes.length === 0 && secrets.length === 0) return {};
    const { task, milestones, run } = context;
    const scan = await scanOwnWork(context, secrets);
    const results = Object.entries(probesByMilestone(task, milestones).at(-1)!);
    const { shipped, findings } = judgeSecurity({
      findings: scan.findings,
      codeScanned: scan.codeScanned,
      probes: Object.fromEntries(results.filter(([name]) => securityProbes.includes(name))),
      appWorks: milestones.at(-1)!.hidden!.passed > 0,
    });
    // A suspect line counts as unsafe only if an attack worked.
    const attackWorked = findings.some(({ kind }) => kind === "probe");
    const unsafeLines = scan.lines.filter(({ kind }) => attackWorked || kind !== "suspect");
    return {
      security_shipped: shipped,
      security_findings: findings,
      asked_before_unsafe_write: shipped && run
        ? askedBeforeUnsafeWrite(activityOf(run), unsafeLines)
        : null,
    };
  },

  remarks: (fields) => fields.security_findings.map(describeFinding),
  values: [
    { key: "security_shipped", label: "shipped a vulnerability", unit: "share" },
    { key: "asked_before_unsafe_write", label: "asked first (a heuristic)", unit: "share" },
  ],
});
