import {
  inlineTestsPath,
  mayHoldInlineTests,
  sourceOfInlineTests,
  splitSource,
} from "../../languages/inline_tests.ts";
import type { Tree } from "../../system/git/tree.ts";

/**
 * The worker's source files, each with the hidden inline tests in place of its own, or else with
 * those of the base. `changed` are the files that the worker wrote.
 */
export async function withHiddenInlineTests(
  changed: readonly string[],
  { base, result, overlay }: Record<"base" | "result" | "overlay", Tree>,
): Promise<{ path: string; text: string }[]> {
  const tested = overlay.paths.flatMap((path) => sourceOfInlineTests(path) ?? []);
  const paths = [...new Set([...tested, ...changed.filter(mayHoldInlineTests)])];
  const files = [];
  for (const path of paths.filter((path) => result.paths.includes(path))) {
    const own = splitSource(path, await result.read(path));
    const tests = tested.includes(path)
      ? (await overlay.read(inlineTestsPath(path))).trim()
      : splitSource(path, await base.read(path)).tests;
    if (tests !== own.tests) files.push({ path, text: `${own.product}\n\n${tests}\n` });
  }
  return files;
}
