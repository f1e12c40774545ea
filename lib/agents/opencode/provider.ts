// deno-lint-ignore-file no-explicit-any explicit-module-boundary-types
import { type Environment, pickVariables } from "../../system/environment.ts";
import { BlockedError, UsageError } from "../../system/errors.ts";
import { SECRET_NAME } from "../../system/secrets.ts";
import type { ConnectRequest } from "../agent.ts";
import { lendAws } from "../clouds/aws.ts";
import { azureHosts } from "../clouds/azure.ts";
import type { Borrower, CloudLogin } from "../clouds/cloud.ts";
import { lendGoogle } from "../clouds/google.ts";
import { cannotLend } from "../lending.ts";
import type { SettingsObject } from "../settings_file.ts";
import { defaultHosts, listingOf } from "./catalogue.ts";
import { storedLogins } from "./login.ts";
import { userProvider } from "./user_config.ts";

/** With a subscription's login, requests go elsewhere than the catalogue says. */
const SUBSCRIPTION_HOSTS: Record<string, string[]> = {
  "github-copilot": ["*.githubcopilot.com"],
  "openai": ["chatgpt.com"],
};

export function splitModel(model: string): { provider: string; id: string } {
  const [, provider, id] = /^([^/]+)\/(.+)$/.exec(model) ?? [];
  if (provider) return { provider, id };
  throw new UsageError(
    `OpenCode needs a provider before the model "${model}". Write it as PROVIDER/${model}.`,
  );
}

/** How the names of a provider's own variables begin. */
function prefixOf(provider: string): string {
  return `${provider.toUpperCase().replaceAll("-", "_")}_`;
}

export function addressIn(definition: any): string | undefined {
  return definition?.options?.baseURL ?? definition?.options?.endpoint ?? definition?.api;
}

export function checkLogin(
  { model, ofRepo }: { model: string; ofRepo: Record<string, SettingsObject> },
): void {
  const { provider } = splitModel(model);
  const { definition, isOff } = userProvider(provider);
  if (isOff) {
    throw new BlockedError(
      `your OpenCode config has ${provider} switched off, in enabled_providers or ` +
        "disabled_providers. Give --model and --po-model of a provider that is on.",
    );
  }
  if (addressIn(definition) ?? Deno.env.get(`${prefixOf(provider)}BASE_URL`)) return;
  const wayOut = `Give ${provider} its baseURL in your own opencode.json.`;
  for (const [path, settings] of Object.entries(ofRepo)) {
    if (!addressIn(Object(settings.provider)[provider])) continue;
    throw cannotLend(`provider.${provider} in the repo's ${path}`, wayOut);
  }
  const [server] = Object.entries(storedLogins()).find(([, { type }]) => type === "wellknown") ??
    [];
  if (server) throw cannotLend(`The config that OpenCode fetches from ${server}`, wayOut);
}

async function lendCloud(
  provider: string,
  options: any,
  borrower: Borrower,
): Promise<CloudLogin | null> {
  if (provider.startsWith("google-vertex")) return lendGoogle(borrower);
  if (provider !== "amazon-bedrock") return null;
  const { profile = borrower.user.AWS_PROFILE, region = borrower.user.AWS_REGION } = options;
  const user = { ...borrower.user, AWS_PROFILE: profile ?? "", AWS_REGION: region ?? "" };
  return await lendAws({ ...borrower, user }, { signs: !storedLogins()[provider] });
}

/** The variables and the hosts of the model's provider, as the user's config defines it. */
export async function reachProvider(
  definition: any,
  { model, install, place, vault, redactor }: ConnectRequest,
): Promise<CloudLogin> {
  const { provider, id } = splitModel(model);
  const { options = {} } = definition;
  const login = storedLogins()[provider];
  const listing = await listingOf(provider, install);
  const cloud = await lendCloud(provider, options, {
    user: Deno.env.toObject(),
    home: place.home,
    vault,
    redactor,
  });
  // A stored login outranks a key, which may be as strong as GITHUB_TOKEN.
  const listed = listing?.env.filter((name) => !login || !/KEY|TOKEN/.test(name)) ?? [];
  const variables = pickVariables([
    ...cloud ? [] : [...listed, `${prefixOf(provider)}*`],
    ...definition.env ?? [],
  ]);
  const keys = Object.keys(variables).filter((name) => SECRET_NAME.test(name));
  const env: Environment = { ...vault.standIns(variables, keys), ...cloud?.env };
  const filledIn = (url: string): string =>
    url.replace(/\$\{(\w+)\}/g, (_, name) => env[name] ?? "");

  async function usualHosts(): Promise<string[]> {
    if (cloud || !listing) return cloud?.endpoints ?? [];
    if (provider.startsWith("azure")) {
      const named = Object.keys(env).find((name) => name.endsWith("RESOURCE_NAME")) ?? "";
      return azureHosts(options.resourceName ?? env[named] ?? login?.metadata?.resourceName);
    }
    const url = listing.urls[id] ?? Object.values(listing.urls)[0];
    return url ? [filledIn(url)] : await defaultHosts(provider, listing, install);
  }

  const own = addressIn(definition) ?? env[`${prefixOf(provider)}BASE_URL`];
  const endpoints = [
    ...own ? [filledIn(own), ...cloud?.endpoints ?? []] : await usualHosts(),
    ...login?.type === "oauth" ? SUBSCRIPTION_HOSTS[provider] ?? [] : [],
  ];
  return { paths: [], ...cloud, env, endpoints };
}
