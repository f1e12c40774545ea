import { join } from "@std/path";
import { readJsonc } from "../../bench/jsonc_file.ts";
import { REGISTRATION_FILE } from "../../run/plan/shell_mode.ts";
import { UsageError } from "../../system/errors.ts";
import { exists, writeAtomic } from "../../system/files.ts";
import {
  type Registration,
  registrationProblem,
  registrationSchema,
  sealOf,
} from "./registration.ts";

const HEADER = "// Commit this before the first run: its history is the proof that it came first.";

const COMMENTS: Partial<Record<keyof Registration, string>> = {
  rule: "default: better within the cost ceiling, or no-worse and cheaper. " +
    "superclaude: disjoint intervals.",
  margin: "The fall in pass rate that still counts as no-worse; 0.1 is ten points.",
  costCeiling: "The highest cost ratio at which a better candidate survives.",
  saving: "The smallest saving worth having. A cheaper candidate's bill must show half of it.",
  minTasks: "With fewer tasks, or fewer scored reps in a cell, no candidate survives.",
  looks: "The reps at which a decided comparison stops early.",
  matrix: "Only these runs count toward the verdict.",
  tasks: "Runs with other tasks, packs or configs than these void the gate.",
  seal: "A hash of the terms above. After an edit, analyze reports that it no longer fits.",
};

/** The registration in the `--out` folder, if any. It holds for that folder's rehearsals too. */
export function loadRegistration(folder: string): Registration | null {
  const path = join(folder, REGISTRATION_FILE);
  return exists(path) ? readJsonc(path, registrationSchema) : null;
}

function valueText(key: string, value: unknown): string {
  if (key === "matrix") {
    const cells = (value as unknown[]).map((cell) => `    ${JSON.stringify(cell)}`);
    return `[\n${cells.join(",\n")}\n  ]`;
  }
  return Array.isArray(value)
    ? JSON.stringify(value)
    : JSON.stringify(value, null, 2).replaceAll("\n", "\n  ");
}

/** Writes it once, and returns its path. */
export function saveRegistration(folder: string, registration: Registration): string {
  const path = join(folder, REGISTRATION_FILE);
  if (exists(path)) {
    throw new UsageError(
      `${path} exists, and a registration is written once. ` +
        "Delete it to start over, or use another --out.",
    );
  }
  const problem = registrationProblem(registration);
  if (problem) throw new UsageError(`Cannot register: ${problem.message}.`);
  const sealed = { ...registration, seal: sealOf(registration) };
  const fields = Object.entries(sealed).map(([key, value]) => {
    const comment = COMMENTS[key as keyof Registration];
    const field = `  "${key}": ${valueText(key, value)}`;
    return comment ? `  // ${comment}\n${field}` : field;
  });
  writeAtomic(path, `${HEADER}\n{\n${fields.join(",\n")}\n}\n`);
  return path;
}
