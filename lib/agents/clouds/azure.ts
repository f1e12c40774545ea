import { dirname, join } from "@std/path";
import { pickVariables } from "../../system/environment.ts";
import { BlockedError } from "../../system/errors.ts";
import { parseLine } from "../../system/lines.ts";
import { which } from "../../system/places.ts";
import { secretsIn } from "../../system/secrets.ts";
import { lastLines, runTool } from "../../system/shell.ts";
import { shellQuote } from "../../system/text.ts";
import { keepLent, writeLogin } from "../lending.ts";
import { type Borrower, type CloudLogin, RENEW_WITHIN_MS } from "./cloud.ts";

const PROOFS = [
  "AZURE_CLIENT_SECRET",
  "AZURE_CLIENT_CERTIFICATE_PATH",
  "AZURE_FEDERATED_TOKEN_FILE",
];
const VARIABLES = ["AZURE_TENANT_ID", "AZURE_CLIENT_*", "AZURE_AUTHORITY_HOST", ...PROOFS];
const TOKEN_FILE = ".azure/token.json";

export function azureHosts(resource: string | undefined): string[] {
  const services = resource ? ["services.ai", "openai", "cognitiveservices"] : [];
  return services.map((service) => `${resource}.${service}.azure.com`);
}

/** Gives the time at which it is due again. */
async function lendToken({ user, home, vault }: Borrower): Promise<number> {
  const { stdout, stderr } = await runTool([
    ...["az", "account", "get-access-token", "--output", "json"],
    ...["--resource", "https://cognitiveservices.azure.com"],
    ...user.AZURE_TENANT_ID ? ["--tenant", user.AZURE_TENANT_ID] : [],
  ], { env: user });
  const token = parseLine(stdout) ?? {};
  if (!token.accessToken) {
    throw new BlockedError(`az gave no token. Run \`az login\`.\n${lastLines(stderr, 2)}`);
  }
  writeLogin(home, TOKEN_FILE, JSON.stringify(vault.standIns(token, ["accessToken"])));
  return (token.expires_on ?? 0) * 1000 - RENEW_WITHIN_MS;
}

/**
 * Entra ID: the service principal in the user's variables, or else their `az login`. For that, the
 * CLI gets an `az` of ours, which prints one token that serves only for models.
 */
export async function lendEntraId(borrower: Borrower): Promise<CloudLogin> {
  const { user, home } = borrower;
  const env = pickVariables(VARIABLES, user);
  if (PROOFS.some((name) => env[name]) || which("az") === null) {
    borrower.redactor.add(secretsIn(env));
    return { env, paths: [], endpoints: [env.AZURE_AUTHORITY_HOST ?? "login.microsoftonline.com"] };
  }
  const refresh = await keepLent(() => lendToken(borrower));
  const script = `#!/bin/sh\ncat ${shellQuote(join(home, TOKEN_FILE))}\n`;
  const bins = [dirname(writeLogin(home, ".azure/bin/az", script, 0o700))];
  return { env: { AZURE_TOKEN_CREDENTIALS: "dev" }, paths: [], endpoints: [], bins, refresh };
}
