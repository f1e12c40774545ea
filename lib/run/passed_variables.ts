// What the user's `passEnv` gives a CLI. A model's key among it gets a stand-in like any other.
import type { Vault } from "../agents/vault.ts";
import type { Environment } from "../system/environment.ts";
import { type Redactor, secretsIn } from "../system/secrets.ts";

/** Where each provider's own library sends the key whose variable begins with its name. */
const PROVIDERS: Record<string, string> = {
  ANTHROPIC: "api.anthropic.com",
  OPENAI: "api.openai.com",
  GEMINI: "generativelanguage.googleapis.com",
  OPENROUTER: "openrouter.ai",
};

export const PROVIDER_HOSTS: string[] = Object.values(PROVIDERS);

/** Variables with which clients are pointed at another address for their model. */
const NAMES_AN_ENDPOINT = /_(BASE_URL|API_BASE)$|^AWS_ENDPOINT_URL/;

export function endpointsIn(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => NAMES_AN_ENDPOINT.test(name)));
}

/** Undefined for a variable that is not known to hold a model's key. */
function endpointOfKey(name: string, env: Environment): string | undefined {
  const [, provider] = /^(\w+)_(?:API_KEY|AUTH_TOKEN)$/.exec(name) ?? [];
  return provider &&
    (env[`${provider}_BASE_URL`] ?? env[`${provider}_API_BASE`] ?? PROVIDERS[provider]);
}

/** `given` are the variables that the agent's own connection sets, which go over these. */
export function passedOn(
  variables: Environment,
  { given, vault, redactor }: { given: Environment; vault: Vault; redactor: Redactor },
): { env: Environment; endpoints: string[] } {
  const env: Environment = {};
  const endpoints: string[] = [];
  for (const [name, value] of Object.entries(variables).filter(([name]) => !(name in given))) {
    const endpoint = endpointOfKey(name, { ...variables, ...given });
    env[name] = endpoint ? vault.standIn(value, { endpoints: [endpoint] }) : value;
    if (endpoint) endpoints.push(endpoint);
    else redactor.add(secretsIn({ [name]: value }));
  }
  return { env, endpoints: [...endpoints, ...Object.values(endpointsIn(env))] };
}
