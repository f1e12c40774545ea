import { runNodeScript } from "../work/node_script.ts";
import SCRIPT from "./stryker.cjs" with { type: "text" };
import type { Target } from "./targets.ts";

export const STRYKER_PACKAGES = { "@stryker-mutator/instrumenter": "9.6.1" };

/** The variable by which Stryker's instrumented code switches one bug on. */
export const ACTIVE_MUTANT = "__STRYKER_ACTIVE_MUTANT__";

export interface Mutant {
  id: string;
  file: string;
  line: number;
  replacement: string;
}

export interface Seeding {
  /** The targets with every bug compiled in, each behind a switch. */
  files: { name: string; content: string }[];
  mutants: Mutant[];
}

/** Has StrykerJS seed bugs in the changed lines. It reads none of the worker's config. */
export function seedBugs(
  targets: readonly Target[],
  options: { sandboxed: boolean },
): Promise<Seeding> {
  const input = targets.map((target) => ({
    ...target,
    text: target.text.replace(/Stryker (disable|restore)/g, "$1"),
  }));
  return runNodeScript({ name: "StrykerJS", packages: STRYKER_PACKAGES, script: SCRIPT }, {
    input,
    ...options,
  });
}
