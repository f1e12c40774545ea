import { parseLine } from "../../system/lines.ts";
import type { Linter } from "../linter.ts";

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

export const LINTERS: Linter[] = [{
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
