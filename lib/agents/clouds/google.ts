import { join } from "@std/path";
import { pickVariables } from "../../system/environment.ts";
import { BlockedError } from "../../system/errors.ts";
import { readTextIfAny } from "../../system/files.ts";
import { parseLine } from "../../system/lines.ts";
import { homeFolder } from "../../system/places.ts";
import { writeLogin } from "../lending.ts";
import type { Borrower, CloudLogin } from "./cloud.ts";

const HOSTS = [
  "aiplatform",
  "*-aiplatform",
  "aiplatform.us.rep",
  "aiplatform.eu.rep",
  "claude",
  "oauth2",
  "sts",
  "iamcredentials",
].map((service) => `${service}.googleapis.com`);

const VARIABLES = [
  "CLOUD_ML_REGION",
  "GCLOUD_PROJECT",
  "GCP_PROJECT",
  "GOOGLE_CLOUD_LOCATION",
  "GOOGLE_CLOUD_PROJECT",
  "GOOGLE_CLOUD_QUOTA_PROJECT",
  "GOOGLE_VERTEX_*",
  "VERTEX_LOCATION",
  "VERTEX_REGION_*",
];

const FILE = "application_default_credentials.json";

/** The texts under the keys that match, at any depth. */
function textsAt(keys: RegExp, value: object): string[] {
  return Object.entries(value).flatMap(([key, item]) => {
    if (typeof item === "string") return keys.test(key) ? [item] : [];
    return textsAt(keys, item ?? {});
  });
}

/** Only the application's default login. gcloud's other accounts lie beside it. */
export function lendGoogle(borrower: Borrower, { signs = true } = {}): CloudLogin {
  const { user, home, vault, redactor } = borrower;
  const env = vault.standIns(pickVariables(VARIABLES, user), ["GOOGLE_VERTEX_API_KEY"]);
  const path = user.GOOGLE_APPLICATION_CREDENTIALS ||
    join(user.CLOUDSDK_CONFIG || join(homeFolder(), ".config/gcloud"), FILE);
  const text = signs ? readTextIfAny(path) : null;
  if (text === null) return { env, endpoints: HOSTS, paths: [] };
  const login = parseLine(text);
  if (!login) throw new BlockedError(`${path} is not JSON. Log in to Google Cloud again.`);
  redactor.add(textsAt(/^(private_key|refresh_token|client_secret|authorization)$/i, login));
  const copy = writeLogin(home, `.config/gcloud/${FILE}`, text);
  return {
    env: { ...env, GOOGLE_APPLICATION_CREDENTIALS: copy },
    // A federated login names where its first token comes from.
    endpoints: [...HOSTS, ...textsAt(/^(token_ur[il]|url)$/, login)],
    paths: textsAt(/^file$/, login),
  };
}
