import { runNodeScript } from "../work/node_script.ts";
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

/** A file that does not parse gets no mutants. Stryker counts lines from 0. */
const SCRIPT = `
const { Instrumenter, disableTypeChecks } = await load("@stryker-mutator/instrumenter");
const silent = { debug() {}, info() {}, warn() {}, isDebugEnabled: () => false };
const instrumenter = new Instrumenter(silent);
const options = { plugins: null, excludedMutations: [], ignorers: [] };
const parsed = [];
for (const { path, text, ranges } of input) {
  const mutate = ranges.map(([first, last]) => ({
    start: { line: first - 1, column: 0 },
    end: { line: last - 1, column: Number.MAX_SAFE_INTEGER },
  }));
  const file = { name: path, content: text, mutate };
  await instrumenter.instrument([{ ...file, mutate: false }], options)
    .then(() => parsed.push(file), () => {});
}
const { files, mutants } = await instrumenter.instrument(parsed, options);
return {
  files: await Promise.all(files.map((file) => disableTypeChecks(file, options))),
  mutants: mutants.map(({ id, fileName, location, replacement }) =>
    ({ id, file: fileName, line: location.start.line + 1, replacement })),
};
`;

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
