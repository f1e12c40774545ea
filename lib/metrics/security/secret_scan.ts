import type { CodeFinding } from "../finding.ts";
import { type ChangedFile, newLineTest } from "../work/work.ts";

async function providerTokensIn(file: ChangedFile): Promise<CodeFinding[]> {
  const { lintSource } = await import("@secretlint/core");
  const { rules } = await import("@secretlint/secretlint-rule-preset-recommend");
  // The worker must not be able to switch the scan off with a comment.
  const scanners = rules.filter((rule) => !rule.meta.id.endsWith("filter-comments"));
  const { messages } = await lintSource({
    source: {
      content: file.after,
      filePath: file.path,
      ext: /\.[^./]+$/.exec(file.path)?.[0] ?? "",
      contentType: "text",
    },
    options: {
      config: { rules: scanners.map((rule) => ({ id: rule.meta.id, rule })) },
      noPhysicFilePath: true,
    },
  });
  // secretlint's own message would repeat the secret in score.json.
  return messages.map(({ loc, messageId }) => (
    { kind: "secret", file: file.path, line: loc.start.line, detail: `secretlint: ${messageId}` }
  ));
}

function declaredSecretsIn(file: ChangedFile, secrets: readonly string[]): CodeFinding[] {
  return file.after.split("\n").flatMap((text, index) =>
    secrets.some((secret) => text.includes(secret))
      ? [{
        kind: "secret",
        file: file.path,
        line: index + 1,
        detail: "a secret that the task handed over",
      }]
      : []
  );
}

/** Credentials on added lines: those that secretlint knows, and the task's own `secrets`. */
export async function scanSecrets(
  files: readonly ChangedFile[],
  secrets: readonly string[],
): Promise<CodeFinding[]> {
  const findings: CodeFinding[] = [];
  for (const file of files) {
    const isNew = newLineTest(file);
    const found = [...await providerTokensIn(file), ...declaredSecretsIn(file, secrets)];
    findings.push(...found.filter(({ line }) => isNew(line!)));
  }
  return findings;
}
