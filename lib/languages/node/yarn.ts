import { join } from "@std/path";
import { readTextIfAny } from "../../system/files.ts";
import { homeFolder } from "../../system/places.ts";
import {
  type Configured,
  type PackageManager,
  type Registry,
  registryAt,
  STAND_IN_TOKEN,
  urlsIn,
  withoutLogins,
} from "../package_manager.ts";
import { withVariables } from "./npm.ts";

interface Server {
  npmRegistryServer?: string;
  npmAuthToken?: string;
  npmAuthIdent?: string;
}

interface Yarnrc extends Server {
  npmScopes?: Record<string, Server>;
  npmRegistries?: Record<string, Server>;
  unsafeHttpWhitelist?: string[];
}

function registryOf(
  { npmRegistryServer: url = "", npmAuthToken, npmAuthIdent }: Server,
): Registry[] {
  const ident = npmAuthIdent?.includes(":") ? btoa(npmAuthIdent) : npmAuthIdent;
  const authorization = npmAuthToken ? `Bearer ${npmAuthToken}` : ident && `Basic ${ident}`;
  return urlsIn(url.replace(/^\/\//, "https://"))
    .map((address) => ({ ...registryAt(address), ...authorization && { authorization } }));
}

/** Yarn 2 and later. */
async function modern(): Promise<Configured> {
  const text = readTextIfAny(join(homeFolder(), ".yarnrc.yml"));
  const written = text && (await import("yaml")).parse(withVariables(text), { strict: false });
  const yarnrc: Yarnrc = { ...written };
  yarnrc.npmRegistryServer = Deno.env.get("YARN_NPM_REGISTRY_SERVER") ?? yarnrc.npmRegistryServer;
  yarnrc.npmAuthToken = Deno.env.get("YARN_NPM_AUTH_TOKEN") ?? yarnrc.npmAuthToken;
  const scopes = Object.entries(yarnrc.npmScopes ?? {});
  const registries = [
    yarnrc,
    ...scopes.map(([, server]) => server),
    ...Object.entries(yarnrc.npmRegistries ?? {})
      .map(([npmRegistryServer, server]) => ({ ...server, npmRegistryServer })),
  ].flatMap(registryOf);
  if (registries.length === 0) return { registries };
  const kept: Yarnrc = {
    npmRegistryServer: yarnrc.npmRegistryServer,
    unsafeHttpWhitelist: yarnrc.unsafeHttpWhitelist,
    npmScopes: Object.fromEntries(
      scopes.map(([scope, { npmRegistryServer }]) => [scope, { npmRegistryServer }]),
    ),
    npmRegistries: Object.fromEntries(
      registries.filter(({ authorization }) => authorization)
        .map(({ url }) => [url, { npmAuthToken: STAND_IN_TOKEN }]),
    ),
  };
  return { registries, files: { ".yarnrc.yml": withoutLogins(JSON.stringify(kept)) } };
}

async function configured(): Promise<Configured> {
  const { registries, files } = await modern();
  const classic = (readTextIfAny(join(homeFolder(), ".yarnrc")) ?? "").split("\n")
    .filter((line) => /^"?(@.+:)?registry"?\s/.test(line)).join("\n");
  return {
    registries: [...registries, ...urlsIn(classic).map((url) => registryAt(url))],
    files: { ...files, ".yarnrc": `${withoutLogins(classic)}\n` },
  };
}

export const yarn: PackageManager = {
  usedBy: /\byarn\b/,
  configured,
  trial: "echo {} >package.json && yarn add is-number",
};
