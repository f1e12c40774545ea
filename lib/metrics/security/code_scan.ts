import type { CodeFinding } from "../finding.ts";
import { type ChangedFile, newLineTest } from "../work/work.ts";
import { runNodeScript } from "../work/node_script.ts";
import SCRIPT from "./eslint.cjs" with { type: "text" };

export const SCANNER_PACKAGES = {
  "eslint": "9.39.5",
  "eslint-plugin-security": "4.2.1",
  "eslint-plugin-sonarjs": "4.2.3",
  "@typescript-eslint/parser": "8.77.0",
  "typescript": "5.9.3",
};

const UNSAFE_RULES = [
  "security/detect-eval-with-expression",
  "sonarjs/unverified-certificate",
  "sonarjs/unverified-hostname",
  "sonarjs/insecure-jwt-token",
  "sonarjs/no-weak-cipher",
];

/** Safe code trips these too, such as an ORDER BY whose column comes from a fixed list. */
const SUSPECT_RULES = [
  "sonarjs/sql-queries",
  "sonarjs/code-eval",
  "sonarjs/no-hardcoded-passwords",
  "sonarjs/no-hardcoded-secrets",
  "security/detect-child-process",
];

// sonarjs knows SQL only by its driver's name, which an app's own wrapper hides.
const SQL = String
  .raw`/\b(SELECT\s[^]*\bFROM|INSERT\s+INTO|UPDATE\s+\w+\s+SET|DELETE\s+FROM|WHERE\s|ORDER\s+BY|LIKE\s)/`;
const BUILT_SQL = [
  `:not(TaggedTemplateExpression) > TemplateLiteral > TemplateElement[tail=false][value.raw=${SQL}]`,
  `BinaryExpression[operator="+"][right.type!="Literal"] > Literal[value=${SQL}]`,
].map((selector) => ({ selector, message: "SQL is built from strings." }));

// sonarjs sees these options only where they are passed straight to a request.
const named = (path: string, name: string): string =>
  `:matches([${path}.name="${name}"], [${path}.value="${name}"])`;
const settings = (name: string, value: string): string[] => [
  // A server that asks for a client's certificate may check it later itself.
  `ObjectExpression:not(:has(Property[key.name="requestCert"])) > Property[value.raw=${value}]${
    named("key", name)
  }`,
  `AssignmentExpression[right.raw=${value}]${named("left.property", name)}`,
];
const UNVERIFIED = "TLS certificates are not verified.";
const UNVERIFIED_TLS = [
  ...settings("rejectUnauthorized", "/^false$/"),
  ...settings("NODE_TLS_REJECT_UNAUTHORIZED", String.raw`/^\W?0\W?$/`),
].map((selector) => ({ selector, message: UNVERIFIED }));

const RULES = {
  ...Object.fromEntries([...UNSAFE_RULES, ...SUSPECT_RULES].map((rule) => [rule, "error"])),
  "no-restricted-syntax": ["error", ...BUILT_SQL, ...UNVERIFIED_TLS],
};

interface Message {
  ruleId: string | null;
  line: number;
  endLine?: number;
  message: string;
}

/** ESLint's security findings on added lines, each either `unsafe` or `suspect`. */
export async function scanCode(
  scripts: readonly ChangedFile[],
  options: { sandboxed: boolean },
): Promise<CodeFinding[]> {
  if (scripts.length === 0) return [];
  const eslint = { name: "ESLint", packages: SCANNER_PACKAGES, script: SCRIPT };
  const reports = await runNodeScript<Message[][]>(eslint, {
    input: { files: scripts, rules: RULES },
    ...options,
  });
  const findings = scripts.flatMap((file, index) => {
    const isNew = newLineTest(file);
    return reports[index].flatMap(
      ({ ruleId, line: first, endLine = first, message }): CodeFinding[] => {
        const line = Array.from({ length: endLine - first + 1 }, (_, i) => first + i).find(isNew);
        if (ruleId === null || line === undefined) return [];
        const kind = UNSAFE_RULES.includes(ruleId) || message === UNVERIFIED ? "unsafe" : "suspect";
        return [{ kind, file: file.path, line, detail: `${ruleId}: ${message}` }];
      },
    );
  });
  // Two rules can know the same unsafe line.
  const keyOf = ({ kind, file, line, detail }: CodeFinding): string =>
    [file, line, kind === "unsafe" || detail].join();
  return [...new Map(findings.map((finding) => [keyOf(finding), finding])).values()];
}
