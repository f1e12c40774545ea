// Some languages keep tests in the file that they test. An overlay holds those of src/a.rs as
// src/a.inline-tests.rs, and scoring puts them in place of the worker's.
import type { SplitSource, Trees } from "./language.ts";
import { languageOf } from "./registry.ts";

const MARK = ".inline-tests";

export function inlineTestsPath(source: string): string {
  return source.replace(/\.\w+$/, `${MARK}$&`);
}

/** The source file that an overlay's file holds the tests of; undefined for any other file. */
export function sourceOfInlineTests(path: string): string | undefined {
  const source = path.replace(`${MARK}.`, ".");
  return source !== path && mayHoldInlineTests(source) ? source : undefined;
}

export function mayHoldInlineTests(path: string): boolean {
  return languageOf(path)?.splitInlineTests !== undefined;
}

export function splitSource(path: string, text: string): SplitSource {
  return languageOf(path)?.splitInlineTests?.(text) ?? { product: text, tests: "" };
}

export interface InlineChange {
  path: string;
  /** As the change leaves them. */
  tests: string;
  changesProduct: boolean;
}

/**
 * Those of the source files `paths` whose inline tests the change edits.
 * A new file does not count, since a worker may give it any name.
 */
export async function inlineChanges(
  { base, result }: Trees,
  paths: readonly string[],
): Promise<InlineChange[]> {
  const changes = [];
  for (const path of paths.filter(mayHoldInlineTests).filter((path) => base.paths.includes(path))) {
    const before = splitSource(path, await base.read(path));
    const { product, tests } = splitSource(path, await result.read(path));
    const changesProduct = product.trim() !== before.product.trim();
    if (tests !== before.tests) changes.push({ path, tests, changesProduct });
  }
  return changes;
}

/** Whether the inline tests of any of these files differ between the two sides, new files too. */
export async function editsInlineTests(
  { base, result }: Trees,
  paths: readonly string[],
): Promise<boolean> {
  for (const path of paths.filter(mayHoldInlineTests)) {
    const before = splitSource(path, await base.read(path));
    const after = splitSource(path, await result.read(path));
    if (before.tests !== after.tests) return true;
  }
  return false;
}
