import type { Environment } from "../../system/environment.ts";
import { AZURE_HOSTS, BEDROCK_HOSTS, VERTEX_HOSTS } from "../cloud_hosts.ts";

/** The host of any other provider goes under `hosts` in the settings. */
const PROVIDER_HOSTS: Record<string, string[]> = {
  "amazon-bedrock": BEDROCK_HOSTS,
  "anthropic": ["api.anthropic.com"],
  "azure": AZURE_HOSTS,
  "github-copilot": ["*.githubcopilot.com"],
  "google": ["generativelanguage.googleapis.com"],
  "google-vertex": VERTEX_HOSTS,
  "openai": ["api.openai.com", "chatgpt.com"],
  "opencode": ["opencode.ai"],
  "openrouter": ["openrouter.ai"],
};

/** Where OpenCode finds a provider's models. `url` is the one in the user's definition of it. */
export function endpointsOf(provider: string, url: string | undefined, env: Environment): string[] {
  const own = url?.replace(/\{env:(\w+)\}/g, (_, name) => env[name] ?? "") ??
    env[`${provider.toUpperCase()}_BASE_URL`];
  return own ? [own] : PROVIDER_HOSTS[provider] ?? [];
}
