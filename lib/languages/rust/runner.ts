import { shellWord } from "../../system/text.ts";
import type { TestNaming } from "../language.ts";
import type { Runner } from "../runner.ts";

export const cargoTest: Runner = {
  start: /^(\S*\/)?cargo( \+\S+)? test(?= |$)/,
  // Cargo names each test program on stderr, and the program lists its tests on stdout.
  before: "exec 2>&1",
  flags: "--no-fail-fast --color never",
  format: "cargo",
};

/** Each file in tests/ is a program of its own. Any other test is part of a library or a binary. */
export function selectFiles(call: string, paths: readonly string[]): string {
  const names = paths.map((path) => /(?:^|\/)tests\/([^/]+?)(?:\/main)?\.rs$/.exec(path)?.[1]);
  if (names.includes(undefined) || paths.some((path) => /(^|\/)src\//.test(path))) return call;
  const targets = names.map((name) => ` --test ${shellWord(name!)}`).join("");
  return call.replace(/ --tests(?= |$)/, () => targets);
}

export function selectTests(call: string, titles: readonly string[]): string | null {
  if (!/\bcargo( \+\S+)? test\b/.test(call)) return null;
  const filters = titles.map((title) => shellWord(title)).join(" ");
  return call.includes(" -- ") ? `${call} ${filters}` : `${call} -- ${filters}`;
}

export const testNaming: TestNaming = {
  /** A group is a file already, or a crate's name. */
  filesOf: () => [],
  /** rstest numbers the cases of a test. */
  splitCase(name) {
    const [, test, parameters] = /^([\w:]+)::(case_\d+\w*)$/.exec(name) ?? [];
    return test ? { test, parameters } : undefined;
  },
  inWords(name) {
    const isIdentifier = /^[a-z\d_]+(::\w+)+$|^[a-z\d]+(_[a-z\d]+)+$/.test(name);
    if (!isIdentifier) return undefined;
    return name.replace(/\btests?(::|_)/g, "").replaceAll("::", ": ").replaceAll("_", " ");
  },
};
