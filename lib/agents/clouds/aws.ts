// A profile's keys may come from SSO, a role or a program, so AWS's own library finds them, outside
// the sandbox. The CLI gets a profile of ours, which prints those keys from a file.
import { join } from "@std/path";
import { type Environment, pickVariables } from "../../system/environment.ts";
import { BlockedError } from "../../system/errors.ts";
import { readTextIfAny } from "../../system/files.ts";
import { npmTool } from "../../system/npm_tool.ts";
import { homeFolder } from "../../system/places.ts";
import { lastLines, runTool } from "../../system/shell.ts";
import { cannotLend, keepLent, writeLogin } from "../lending.ts";
import { type Borrower, type CloudLogin, RENEW_WITHIN_MS } from "./cloud.ts";
import FIND_KEYS from "./find_aws_keys.cjs" with { type: "text" };

const PACKAGES = { "@aws-sdk/credential-provider-node": "3.973.4" };

/** What a profile may say besides its login. Each has a variable of the same name. */
const SETTINGS = [
  "region",
  "use_fips_endpoint",
  "use_dualstack_endpoint",
  "endpoint_url",
  "ca_bundle",
];
const KEY_VARIABLES = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];
const BEARER = "AWS_BEARER_TOKEN_BEDROCK";
const KEYS_FILE = ".aws/keys.json";

function variableFor(setting: string): string {
  return `AWS_${setting.toUpperCase()}`;
}

async function settingsOf(user: Environment): Promise<Environment> {
  const path = user.AWS_CONFIG_FILE || join(homeFolder(), ".aws/config");
  const name = user.AWS_PROFILE || "default";
  // The parser takes a dot for a level.
  const text = (readTextIfAny(path) ?? "").replace(
    /^\[.*\]/gm,
    (head) => head.replaceAll(".", "\\."),
  );
  const sections = (await import("ini")).parse(text);
  const profile = sections[`profile ${name}`] ?? sections[name] ?? {};
  const typed = pickVariables(
    [...SETTINGS.map(variableFor), "AWS_ENDPOINT_URL_*", "AWS_DEFAULT_REGION", "AWS_MAX_ATTEMPTS"],
    user,
  );
  if (profile.services && !Object.keys(typed).some((it) => it.startsWith("AWS_ENDPOINT_URL"))) {
    throw cannotLend(
      `"services" in ${path}`,
      "Give the address in AWS_ENDPOINT_URL_BEDROCK_RUNTIME.",
    );
  }
  const written = SETTINGS.filter((key) => profile[key])
    .map((key) => [variableFor(key), `${profile[key]}`]);
  const region = typed.AWS_DEFAULT_REGION && { AWS_REGION: typed.AWS_DEFAULT_REGION };
  return { ...Object.fromEntries(written), ...region, ...typed };
}

export function awsHosts(regions: readonly string[]): string[] {
  const services = ["bedrock", "bedrock-runtime", "bedrock-mantle", "aws-external-anthropic"]
    .flatMap((service) => [service, `${service}-fips`]);
  return regions.flatMap((region) =>
    services.flatMap((service) =>
      ["amazonaws.com", "api.aws"].map((it) => `${service}.${region}.${it}`)
    )
  );
}

/** Gives the time at which they are due again. */
async function lendKeys({ user, home, redactor }: Borrower): Promise<number> {
  const cwd = await npmTool(PACKAGES);
  const { code, stdout, stderr } = await runTool(["node", "-e", FIND_KEYS], { cwd, env: user });
  if (code !== 0) {
    throw new BlockedError(
      `the AWS profile ${user.AWS_PROFILE || "default"} gave no keys. ` +
        `Log in to it, or set AWS_PROFILE.\n${lastLines(stderr, 2)}`,
    );
  }
  const { accessKeyId, secretAccessKey, sessionToken, expiration } = JSON.parse(stdout);
  redactor.add([accessKeyId, secretAccessKey, sessionToken ?? ""]);
  const keys = {
    Version: 1,
    AccessKeyId: accessKeyId,
    SecretAccessKey: secretAccessKey,
    SessionToken: sessionToken,
    Expiration: expiration,
  };
  writeLogin(home, KEYS_FILE, JSON.stringify(keys));
  return expiration ? Date.parse(expiration) - RENEW_WITHIN_MS : Infinity;
}

/** `signs` is false where the CLI has a token of another kind. */
export async function lendAws(borrower: Borrower, { signs = true } = {}): Promise<CloudLogin> {
  const { user, home } = borrower;
  const settings = await settingsOf(user);
  const regions = [settings.AWS_REGION ?? "us-east-1", user.ANTHROPIC_SMALL_FAST_MODEL_AWS_REGION];
  const login = { endpoints: awsHosts(regions.filter(Boolean)), paths: [] };
  const token = borrower.vault.standIns(pickVariables([BEARER], user), [BEARER]);
  if (!signs || token[BEARER]) return { ...login, env: { ...settings, ...token } };
  if (user.AWS_ACCESS_KEY_ID && !user.AWS_PROFILE) {
    const keys = pickVariables(KEY_VARIABLES, user);
    borrower.redactor.add(Object.values(keys));
    return { ...login, env: { ...settings, ...keys } };
  }
  const refresh = await keepLent(() => lendKeys(borrower));
  const profile = `[default]\ncredential_process = cat "${join(home, KEYS_FILE)}"\n`;
  const own = { AWS_PROFILE: "default", AWS_CONFIG_FILE: writeLogin(home, ".aws/config", profile) };
  return { ...login, env: { ...settings, ...own }, refresh };
}
