import { dirname, join } from "@std/path";
import { type Environment, NETWORK_VARIABLES } from "../../system/environment.ts";
import { exists, makeFolder } from "../../system/files.ts";
import { homeFolder } from "../../system/places.ts";
import { secretsIn } from "../../system/secrets.ts";
import type { Connection, ConnectRequest } from "../agent.ts";
import { endpointsOf } from "./endpoints.ts";
import { shareHelperKey, TTL_VARIABLE } from "./key_helper.ts";
import { CREDENTIAL_VARIABLES, credentialsIn, shareLogin } from "./login.ts";
import { managedLogin, userSettings, userVariables } from "./user_settings.ts";

const PASSED_ON = [
  ...CREDENTIAL_VARIABLES,
  ...NETWORK_VARIABLES,
  "ANTHROPIC_*",
  "CLAUDE_CODE_SKIP_BEDROCK_AUTH",
  "CLAUDE_CODE_SKIP_VERTEX_AUTH",
  "CLAUDE_CODE_SKIP_FOUNDRY_AUTH",
  "CLAUDE_CODE_CLIENT_*",
  "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS",
  "CLAUDE_CODE_MAX_RETRIES",
  "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
];

/** A cloud's credentials are handed over only when the CLI is set to use that cloud. */
const CLOUDS = [
  { switch: "CLAUDE_CODE_USE_BEDROCK", variables: ["AWS_*"], folder: ".aws" },
  {
    switch: "CLAUDE_CODE_USE_VERTEX",
    variables: ["CLOUD_ML_REGION", "VERTEX_REGION_*", "GOOGLE_*", "GCLOUD_*", "CLOUDSDK_*"],
    folder: ".config/gcloud",
  },
];

/** Reading the copied key costs nothing, so the CLI may look for a new one often. */
const KEY_FILE_TTL_MS = "5000";

export function configFolder(home: string): string {
  return join(home, ".claude");
}

export async function connect(request: ConnectRequest): Promise<Connection> {
  const { home, tmp } = request.place;
  const own: Environment = {
    CLAUDE_CONFIG_DIR: makeFolder(configFolder(home)),
    CLAUDE_CODE_TMPDIR: tmp,
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
    DISABLE_AUTOUPDATER: "1",
  };
  // The CLI hands all of these to the worker, whether or not we pass them on.
  request.redactor.add(secretsIn(managedLogin().env));
  if (request.scripted !== null) {
    const offline = {
      ANTHROPIC_API_KEY: "rehearsal-dummy-key",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    };
    return { env: { ...own, ...offline, ANTHROPIC_BASE_URL: request.scripted }, paths: [] };
  }
  const credentials = credentialsIn(userVariables(CREDENTIAL_VARIABLES));
  const clouds = CLOUDS.filter((cloud) => credentials.includes(cloud.switch));
  const env = userVariables([...PASSED_ON, ...clouds.flatMap((cloud) => cloud.variables)]);
  const folders = clouds.map((cloud) => cloud.folder).filter((folder) =>
    exists(join(homeFolder(), folder))
  );
  for (const folder of folders) {
    makeFolder(dirname(join(home, folder)));
    Deno.symlinkSync(join(homeFolder(), folder), join(home, folder));
  }
  const connection = {
    env: { ...env, ...own },
    endpoints: endpointsOf(env, credentials),
    paths: folders.map((folder) => join(homeFolder(), folder)),
  };
  const { apiKeyHelper } = userSettings();
  if (apiKeyHelper) {
    const refresh = await shareHelperKey(apiKeyHelper, { home, redactor: request.redactor });
    return { ...connection, env: { ...connection.env, [TTL_VARIABLE]: KEY_FILE_TTL_MS }, refresh };
  }
  return {
    ...connection,
    refresh: credentials.length > 0 ? undefined : shareLogin(request, configFolder(home)),
  };
}
