// A test that the commit adds may be skipped, need a feature, or belong to another runner.

import type { Outline } from "../../languages/outline/outline.ts";
import { wordsIn } from "../../languages/outline/read_outline.ts";
import { languageOf } from "../../languages/registry.ts";
import { testId, type TestResult } from "../../languages/results/test_identity.ts";
import { distinct } from "../../system/collections.ts";
import { type ChangedCode, codeOfChange } from "../fairness/changed_code.ts";
import type { LeftOut } from "./test_outcomes.ts";
import { testsOfTrial, type Trial } from "./trial.ts";

/** The parts of a title that a table's case fills in, and escapes. */
const FILLED_IN = /%[a-z#]|\$\{[^}]*\}|\$[\w.]+|\\./gi;

/** The names of the tests that a file declares. */
function testsIn(path: string, { titled, declarations }: Outline): string[] {
  const declaresTest = languageOf(path)?.planting?.declaresTests;
  const heads = [
    ...titled.map(({ name, text }) => ({ name, head: text.slice(0, text.indexOf("(") + 1) })),
    ...declarations.filter(({ kind }) => kind === "function")
      .map(({ name, text, from, bodyFrom }) => ({ name, head: text.slice(0, bodyFrom - from) })),
  ];
  return heads.filter(({ head }) => declaresTest?.test(head)).map(({ name }) => name);
}

/** The tests that the change declares anew, and that did not run. */
export function unrunTests({ tests }: ChangedCode, results: readonly TestResult[]): LeftOut[] {
  const inWords = (text: string): string => ` ${wordsIn(text).join(" ")} `;
  const ran = results.filter(({ outcome }) => outcome !== "skipped")
    .map((test) => inWords(testId(test)));
  return tests.flatMap(({ path, before, after }) => {
    const old = testsIn(path, before);
    return distinct(testsIn(path, after)).filter((title) => !old.includes(title))
      .filter((title) => {
        const pieces = title.split(FILLED_IN).map((piece) => inWords(piece).trim());
        const isWhole = pieces.length === 1 && pieces[0] !== "";
        const wanted = isWhole ? [inWords(title)] : pieces;
        return !ran.some((id) => wanted.every((piece) => id.includes(piece)));
      })
      .map((title): LeftOut => ({ test: `${path}::${title}`, reason: "not_run" }));
  });
}

/** The tests that the change adds, and that are not among these results. */
export async function unrunIn(results: readonly TestResult[], trial: Trial): Promise<LeftOut[]> {
  if (trial.toolchain.test.format === "exit") return [];
  return unrunTests(await codeOfChange(trial.change, await testsOfTrial(trial)), results);
}
