import { LANGUAGES } from "../languages/registry.ts";
import { type Environment, pickVariables } from "../system/environment.ts";
import { pathPastShims } from "./installations.ts";

/** Each names a file of the certificates that some program is to trust. */
export const CA_BUNDLE_VARIABLES = [
  "NODE_EXTRA_CA_CERTS",
  "SSL_CERT_FILE",
  "CURL_CA_BUNDLE",
  "REQUESTS_CA_BUNDLE",
  "GIT_SSL_CAINFO",
  "AWS_CA_BUNDLE",
  "CODEX_CA_CERTIFICATE",
  "DENO_CERT",
  ...LANGUAGES.flatMap(({ certificateVariables = [] }) => certificateVariables),
];

export const CA_VARIABLES = [...CA_BUNDLE_VARIABLES, "SSL_CERT_DIR"];

const PROXY_VARIABLES = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"];

export const NETWORK_VARIABLES = [
  ...PROXY_VARIABLES.flatMap((name) => [name, name.toLowerCase()]),
  ...CA_VARIABLES,
];

const BASIC_VARIABLES = [
  "LANG",
  "LANGUAGE",
  "LC_*",
  "TZ",
  "USER",
  "LOGNAME",
  "JAVA_HOME",
  "CC",
  "CXX",
  ...LANGUAGES.flatMap(({ variables = [] }) => variables),
];

/** The user's variables that describe this machine's tools and locales, which an image lacks. */
export function machineVariables(): Environment {
  return pickVariables(BASIC_VARIABLES);
}

/** What every process that runs worker code starts from. It holds no credential. */
export function basicEnvironment(
  place: { home: string; tmp: string; bins?: readonly string[] },
): Environment {
  return {
    ...machineVariables(),
    PATH: [...place.bins ?? [], ...pathPastShims()].join(":"),
    HOME: place.home,
    TMPDIR: place.tmp,
    SHELL: "/bin/bash",
    NO_COLOR: "1",
    npm_config_update_notifier: "false",
  };
}
