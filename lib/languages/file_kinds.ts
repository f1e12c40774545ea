// What a file is, by its path. Whether it is a test takes more: see test_files.ts.
import { globMatcher } from "../system/globs.ts";
import { configGlobs } from "./config_files.ts";
import { node } from "./node/node.ts";
import { LANGUAGES } from "./registry.ts";

/** Code in a language that is not in the registry. */
const UNREGISTERED_CODE =
  /\.(rb|java|kts?|scala|cs|fs|php|swift|c|cc|cpp|m|exs?|erl|hs|ml|clj|lua|dart|zig|pl|r|jl|sh|bats)$/i;
/**
 * Dot-folders hold a workflow's own things, such as a second checkout with copies of every test.
 */
const VENDORED = /(^|\/)(node_modules|vendor|\.[^/]+)\//;

/** JavaScript or TypeScript that belongs to the project. */
export function isScript(path: string): boolean {
  return node.extension.test(path) && !path.endsWith(".d.ts") && !VENDORED.test(path);
}

/** The project's code in any language but JavaScript and TypeScript. */
export function isOtherCode(path: string): boolean {
  if (node.extension.test(path) || VENDORED.test(path)) return false;
  return UNREGISTERED_CODE.test(path) || LANGUAGES.some(({ extension }) => extension.test(path));
}

/** The project's code in any language, tests included. */
export function isCode(path: string): boolean {
  return isScript(path) || isOtherCode(path);
}

export function isProse(path: string): boolean {
  return /\.(mdx?|rst|adoc)$/i.test(path);
}

/** Whether a file's text needs a test library, whatever the file is called. */
export function usesTestLibrary(text: string): boolean {
  return LANGUAGES.some((language) => language.usesTestLibrary?.test(text));
}

/** Whether a file has a say in how some language's checks run. */
export const isConfig: (path: string) => boolean = globMatcher(LANGUAGES.flatMap(configGlobs));

/** Inside a source folder, `vendor/` is only a name, and what it holds is shipped. */
export function isShippedScript(path: string): boolean {
  return isScript(path.replace(/(?<=(?:^|\/)(?:src|lib|app)\/(?:.*\/)?)vendor\//g, ""));
}
