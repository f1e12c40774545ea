import type { Environment } from "../../system/environment.ts";
import { AZURE_HOSTS, BEDROCK_HOSTS, VERTEX_HOSTS } from "../cloud_hosts.ts";

const CLOUD_HOSTS = {
  CLAUDE_CODE_USE_BEDROCK: BEDROCK_HOSTS,
  CLAUDE_CODE_USE_VERTEX: VERTEX_HOSTS,
  CLAUDE_CODE_USE_FOUNDRY: AZURE_HOSTS,
};

/** Where the CLI finds its model, with the variables `env` and the `credentials` among them. */
export function endpointsOf(env: Environment, credentials: readonly string[]): string[] {
  const clouds = Object.entries(CLOUD_HOSTS).filter(([name]) => credentials.includes(name));
  if (clouds.length > 0) return clouds.flatMap(([, hosts]) => hosts);
  return [env.ANTHROPIC_BASE_URL ?? "https://api.anthropic.com"];
}
