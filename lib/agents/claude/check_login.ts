// With a login or a provider that it is not given, the CLI in a run would fall back on another:
// often the user's personal account.
import { join } from "@std/path";
import { BlockedError } from "../../system/errors.ts";
import { readTextIfAny } from "../../system/files.ts";
import { homeFolder } from "../../system/places.ts";
import { cannotLend } from "../lending.ts";
import type { SettingsObject } from "../settings_file.ts";
import { CREDENTIAL_VARIABLES, credentialsIn, storedCredentials } from "./login.ts";
import { choosesProvider, isOn, rivalClouds, unknownSwitch } from "./providers.ts";
import { userFile, userSettings, userVariables } from "./user_settings.ts";

const NOT_LENT = [
  "ANTHROPIC_PROFILE",
  "ANTHROPIC_UNIX_SOCKET",
  "CLAUDE_CODE_API_KEY_FILE_DESCRIPTOR",
  "CLAUDE_CODE_CUSTOM_OAUTH_URL",
  "CLAUDE_CODE_OAUTH_TOKEN_FILE_DESCRIPTOR",
  "CLAUDE_SECURESTORAGE_CONFIG_DIR",
];

const GIVE_A_KEY = "Give that account's key or token in a variable.";

/** The file of the active Anthropic profile, if that outranks a stored login. */
function federatedProfile(): string | undefined {
  const folder = Deno.env.get("ANTHROPIC_CONFIG_DIR") ||
    join(Deno.env.get("XDG_CONFIG_HOME") || join(homeFolder(), ".config"), "anthropic");
  const name = readTextIfAny(join(folder, "active_config"))?.trim() || "default";
  const path = join(folder, "configs", `${name}.json`);
  return readTextIfAny(path)?.includes("oidc_federation") ? path : undefined;
}

function checkSettings(): void {
  const { env, unreadable, exportsAwsKeys } = userSettings();
  const path = userFile("settings.json");
  if (unreadable) {
    // The parser's own message would quote the file, which may hold a key.
    throw new BlockedError(`${path} is not JSON in UTF-8. Fix it: it may name the provider.`);
  }
  if (exportsAwsKeys) {
    throw cannotLend(
      `awsCredentialExport in ${path}`,
      "Make it an AWS profile's credential_process.",
    );
  }
  const [written, typed] = [env.ANTHROPIC_BASE_URL, Deno.env.get("ANTHROPIC_BASE_URL")];
  if (written && typed && written.replace(/\/$/, "") !== typed.replace(/\/$/, "")) {
    throw new BlockedError(
      `ANTHROPIC_BASE_URL differs between your shell and ${path}. ` +
        "Unset it, or point CLAUDE_CONFIG_DIR at another folder.",
    );
  }
}

export async function checkLogin(
  { ofRepo }: { ofRepo: Record<string, SettingsObject> },
): Promise<void> {
  checkSettings();
  const env = userVariables(["*"]);
  const unknown = unknownSwitch(env) ?? NOT_LENT.find((name) => env[name]);
  if (unknown) throw cannotLend(unknown, `Unset it. ${GIVE_A_KEY}`);
  const rivals = rivalClouds(env);
  if (rivals.length > 0) throw new BlockedError(`${rivals.join(" and ")} are on. Leave one on.`);

  const chosenBy = (variables: SettingsObject): string | undefined =>
    Object.keys(variables).find((name) => choosesProvider(name) && isOn(variables[name]));
  for (const [path, settings] of chosenBy(env) ? [] : Object.entries(ofRepo)) {
    const name = chosenBy(Object(settings.env));
    if (name === undefined) continue;
    throw cannotLend(
      `${name} in the repo's ${path}`,
      "Set the repo's variables in your shell, or ANTHROPIC_BASE_URL to the address that you want.",
    );
  }
  if (credentialsIn(userVariables(CREDENTIAL_VARIABLES)).length > 0) return;
  const stored = (await storedCredentials())?.enterpriseGateway
    ? "The CLI's gateway login"
    : undefined;
  const other = stored ?? federatedProfile();
  if (other) throw cannotLend(other, GIVE_A_KEY);
}
