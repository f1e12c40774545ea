import { parseLine } from "../../system/lines.ts";
import type { Language } from "../language.ts";
import type { Linter } from "../linter.ts";
import { CONFIG_FILES } from "./config_files.ts";
import { DENO_INSTALL_FILES, jsr } from "./deno.ts";
import { detect } from "./detect.ts";
import { grammar } from "./grammar.ts";
import { unpinned } from "./managers.ts";
import { laterReleases } from "./manifest.ts";
import { npm } from "./npm.ts";
import PLAIN_ARGV from "./plain_argv.cjs" with { type: "text" };
import { planting } from "./planting.ts";
import NODE_REPORTER from "./reporter.mjs" with { type: "text" };
import { parseJest, RUNNERS, selectFiles, selectTests, TEST_CALLS } from "./runners.ts";
import { INSTALL_FILES, setupAfter } from "./setup.ts";
import { withoutBuild } from "./test_script.ts";
import { yarn } from "./yarn.ts";

const SCRIPT = /\.([cm]?[jt]sx?|vue|svelte)$/;

interface EslintFile {
  filePath: string;
  messages: { ruleId: string | null; message: string; fatal?: boolean }[];
}

function eslintFindings(output: string): string[] {
  const files: EslintFile[] = output.split("\n").map(parseLine).find(Array.isArray) ?? [];
  return files.flatMap(({ filePath, messages }) => {
    // A message with no rule only says that the config ignores the file.
    const findings = messages.filter(({ ruleId, fatal }) => ruleId !== null || fatal);
    return findings.map(({ ruleId, message }) => `${filePath}: ${message} (${ruleId})`);
  });
}

const LINTERS: Linter[] = [{
  name: "eslint",
  extension: SCRIPT,
  configFiles: ["eslint.config.*", ".eslintrc*"],
  configSections: { "package.json": /"eslintConfig"\s*:/ },
  command: 'eslint --format json "$@"',
  readFindings: eslintFindings,
}, {
  name: "prettier",
  extension: SCRIPT,
  configFiles: ["prettier.config.*", ".prettierrc*", ".prettierignore"],
  configSections: { "package.json": /"prettier"\s*:/ },
  command: 'prettier --list-different "$@"',
}, {
  name: "biome",
  extension: SCRIPT,
  configFiles: ["biome.json", "biome.jsonc"],
  command: 'biome check --reporter=github --no-errors-on-unmatched "$@"',
}];

const SIGNS_OF_TESTS = [
  /^\s*(await )?(t\.|tap\.|Deno\.)?(describe|suite|it|test)(\.\w+)*\s*\(\s*["'`[]/,
  /["'](node:test|bun:test|vitest|@jest\/globals|ava|tape?|uvu)["']/,
  /^\s*Deno\.test\b/,
  /^(assert|expect)[.(]/,
];

const SIGNS_OF_TEST_LIBRARY = [
  /["'](vitest|chai|supertest|@jest\/globals|@playwright\/test|(node|bun):test)["']/,
  /(?<![.\w])expect\(.*\)\.(to|not\.)/,
];

function anyOf(patterns: readonly RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), "m");
}

/** JavaScript and TypeScript. */
export const node: Language = {
  name: "Node",
  detects: ["npm", "pnpm", "yarn", "bun", "deno"],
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
  installFiles: [...INSTALL_FILES, ...DENO_INSTALL_FILES],
  setupAfter,
  unpinned,
  laterReleases,

  runners: RUNNERS,
  reportFormats: { jest: { parse: parseJest } },
  testCalls: TEST_CALLS,
  launchers: [/npx( -\S+)*|bunx|cross-env/, /(npm|pnpm|yarn) exec( --)?/],
  checkFiles: {
    NODE_REPORTER: { name: "node_reporter.mjs", text: NODE_REPORTER },
    NODE_PLAIN_ARGV: { name: "plain_argv.cjs", text: PLAIN_ARGV },
  },
  selectFiles,
  selectTests,
  withoutBuild,
  planting,
  linters: LINTERS,

  program: {
    name: "node",
    printsRoot: ["-p", "path.resolve(process.execPath, '../..')"],
    printsVersion: ["--version"],
  },
  certificateVariables: ["npm_config_cafile"],
  packageManagers: [npm, yarn, jsr],
};
