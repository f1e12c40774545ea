// The switches are those of Claude Code 2.1.358.
import type { Environment } from "../../system/environment.ts";
import { lendAws } from "../clouds/aws.ts";
import { azureHosts, lendEntraId } from "../clouds/azure.ts";
import type { Borrower, CloudLogin } from "../clouds/cloud.ts";
import { lendGoogle } from "../clouds/google.ts";

const SWITCH = "CLAUDE_CODE_USE_";

interface Cloud {
  /** With one of these, the CLI needs no login of the cloud's. */
  keys?: string[];
  lend(borrower: Borrower, options: { signs: boolean }): CloudLogin | Promise<CloudLogin>;
}

async function lendFoundry(borrower: Borrower, { signs }: { signs: boolean }): Promise<CloudLogin> {
  const login = signs ? await lendEntraId(borrower) : { env: {}, paths: [], endpoints: [] };
  const hosts = azureHosts(borrower.user.ANTHROPIC_FOUNDRY_RESOURCE);
  return { ...login, endpoints: [...login.endpoints, ...hosts] };
}

/** By the end of their switch's name. */
const CLOUDS: Record<string, Cloud> = {
  BEDROCK: { lend: lendAws },
  MANTLE: { lend: lendAws },
  ANTHROPIC_AWS: { lend: lendAws, keys: ["ANTHROPIC_AWS_API_KEY"] },
  VERTEX: { lend: lendGoogle },
  ANTHROPIC_GOOGLE_CLOUD: { lend: lendGoogle },
  FOUNDRY: {
    lend: lendFoundry,
    keys: ["ANTHROPIC_FOUNDRY_API_KEY", "ANTHROPIC_FOUNDRY_AUTH_TOKEN"],
  },
};

/** These choose a tool or a feature. */
const NO_PROVIDER = ["COWORK_PLUGINS", "NATIVE_FILE_SEARCH", "POWERSHELL_TOOL"];

export const CLOUD_SWITCHES = Object.keys(CLOUDS).map((name) => SWITCH + name);
export const PROVIDER_SWITCHES = [...CLOUD_SWITCHES, `${SWITCH}GATEWAY`];
export const SKIP_SWITCHES = Object.keys(CLOUDS).map((name) => `CLAUDE_CODE_SKIP_${name}_AUTH`);

/** Settings often switch a cloud off with "0". */
export function isOn(value: unknown): boolean {
  return !/^(0|false|no|off|)$/i.test(`${value ?? ""}`);
}

/** Whether the variable decides where the CLI sends its requests. */
export function choosesProvider(name: string): boolean {
  return /^ANTHROPIC_.*BASE_URL$/.test(name) ||
    name.startsWith(SWITCH) && !NO_PROVIDER.includes(name.slice(SWITCH.length));
}

/** A switch that is on, and may choose a provider that we do not know. */
export function unknownSwitch(env: Environment): string | undefined {
  return Object.keys(env).filter((name) => name.startsWith(SWITCH) && isOn(env[name]))
    .find((name) => choosesProvider(name) && !PROVIDER_SWITCHES.includes(name));
}

/** The login of the cloud that is switched on, or null. Two that are used together share one. */
export async function lendCloud(borrower: Borrower): Promise<CloudLogin | null> {
  const { user } = borrower;
  const on = Object.entries(CLOUDS).filter(([name]) => isOn(user[SWITCH + name]));
  if (on.length === 0) return null;
  const signs = on.some(([name, { keys = [] }]) =>
    !isOn(user[`CLAUDE_CODE_SKIP_${name}_AUTH`]) && !keys.some((key) => user[key])
  );
  return await on[0][1].lend(borrower, { signs });
}

/** The switches that are on, if they are for more than one cloud. */
export function rivalClouds(env: Environment): string[] {
  const on = Object.entries(CLOUDS).filter(([name]) => isOn(env[SWITCH + name]));
  const clouds = new Set(on.map(([, { lend }]) => lend));
  return clouds.size > 1 ? on.map(([name]) => SWITCH + name) : [];
}
