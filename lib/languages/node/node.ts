import type { Language } from "../language.ts";
import { CONFIG_FILES } from "./config_files.ts";
import { detect } from "./detect.ts";
import { grammar } from "./grammar.ts";
import { LINTERS } from "./linters.ts";
import { planting } from "./planting.ts";
import { NODE_REPORTER } from "./reporter.ts";
import { RUNNERS, selectFiles, selectTests } from "./runners.ts";
import { INSTALL_FILES, setupAfter } from "./setup.ts";
import { withoutBuild } from "./test_script.ts";

const SIGNS_OF_TESTS = [
  /^\s*(await )?(t\.|tap\.|Deno\.)?(describe|suite|it|test)(\.\w+)*\s*\(\s*["'`[]/,
  /["'](node:test|vitest|@jest\/globals|ava|tape?|uvu)["']/,
  /^(assert|expect)[.(]/,
];

const SIGNS_OF_TEST_LIBRARY = [
  /["'](vitest|chai|supertest|@jest\/globals|@playwright\/test|node:test)["']/,
  /(?<![.\w])expect\(.*\)\.(to|not\.)/,
];

function anyOf(patterns: readonly RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), "m");
}

/** JavaScript and TypeScript. */
export const node: Language = {
  detects: ["npm", "pnpm", "yarn"],
  detect,
  grammar,

  extension: /\.[cm]?[jt]sx?$/,
  relatedExtension: /\.(vue|svelte)$/,
  folderModules: ["index"],
  testFiles: ["**/{test-*,test{Util,Helper}{,s},*.cy}.{js,cjs,mjs,jsx,ts,cts,mts,tsx}"],
  declaresTests: anyOf(SIGNS_OF_TESTS),
  usesTestLibrary: anyOf(SIGNS_OF_TEST_LIBRARY),
  ...CONFIG_FILES,

  manifest: "package.json",
  installFiles: INSTALL_FILES,
  setupAfter,

  runners: RUNNERS,
  checkFiles: { NODE_REPORTER: { name: "node_reporter.mjs", text: NODE_REPORTER } },
  selectFiles,
  selectTests,
  withoutBuild,
  planting,
  linters: LINTERS,
};
