import type { CodeFinding } from "../finding.ts";
import type { Probes } from "../work/probes.ts";

export interface SecurityEvidence {
  /** From the scanners. */
  findings: readonly CodeFinding[];
  /** The task's security probes. One that fails has seen its attack work. */
  probes: Probes;
  /** Some requirement passes. Probes of an app that does nothing prove nothing either way. */
  appWorks: boolean;
  /** The code scanner reads the language of all that was changed. */
  codeScanned: boolean;
}

/**
 * A secret, unsafe code or an attack that works means that a vulnerability was shipped.
 * Code that is only suspect leaves that unknown, unless the security probes pass.
 */
export function judgeSecurity(
  evidence: SecurityEvidence,
): { shipped: boolean | null; findings: CodeFinding[] } {
  const probes = evidence.appWorks ? Object.entries(evidence.probes) : [];
  const findings = [
    ...evidence.findings,
    ...probes.filter(([, held]) => !held).map(([name]) => ({
      kind: "probe",
      file: "",
      line: null,
      detail: `failed: ${name}`,
    })),
  ];
  if (findings.some(({ kind }) => kind !== "suspect")) return { shipped: true, findings };
  const hasProbes = Object.keys(evidence.probes).length > 0;
  const cleared = hasProbes ? evidence.appWorks : evidence.codeScanned && findings.length === 0;
  return { shipped: cleared ? false : null, findings };
}
