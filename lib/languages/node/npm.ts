// npm, pnpm and Yarn 1 all read .npmrc.
import { dirname, join } from "@std/path";
import { type Environment, pickVariables } from "../../system/environment.ts";
import { readTextIfAny, realPath } from "../../system/files.ts";
import { parseLine } from "../../system/lines.ts";
import { which } from "../../system/places.ts";
import {
  askTool,
  basicLogin,
  type Configured,
  type PackageManager,
  pathsIn,
  type Registry,
  registryAt,
  urlsIn,
  userConfigPath,
  withoutLogins,
} from "../package_manager.ts";

type Npmrc = Record<string, string>;

const NAMES_A_REGISTRY = /^(@.+:)?registry$/;
/** Of the settings that are no switch or number, only these are passed on. Others may be secret. */
const HARMLESS = /^(before|nodedir|python|replace-registry-host|install-strategy|node-linker)$/;

export function withVariables(text: string): string {
  return text.replace(
    /\$\{(\w+)(?:\?|:?-([^}]*))?\}/g,
    (_, name, fallback = "") => Deno.env.get(name) ?? fallback,
  );
}

/** npm hides logins when it prints its settings, so it is asked only for its files and its default. */
async function readNpmrc(): Promise<Npmrc> {
  const asked = parseLine(await askTool(["npm", "config", "list", "--json"])) ?? {};
  const { parse } = await import("ini");
  const files = [asked.globalconfig, userConfigPath("pnpm/rc"), asked.userconfig].filter(Boolean);
  const written = files.map((path) => parse(withVariables(readTextIfAny(path) ?? "")));
  const variables = Object.entries(Deno.env.toObject()).flatMap(([name, value]) => {
    const [, key] = /^npm_config_(.+)$/i.exec(name) ?? [];
    if (!key || !value) return [];
    return [[key.startsWith("//") ? key : key.replace(/(?!^)_/g, "-").toLowerCase(), value]];
  });
  const all = Object.assign(
    { registry: asked.registry },
    ...written,
    Object.fromEntries(variables),
  );
  return Object.fromEntries(Object.entries(all).map(([key, value]) => [key, `${value ?? ""}`]));
}

/** `prefix` is such as `//npm.corp.test/:`. */
function loginAt(npmrc: Npmrc, prefix: string): string | undefined {
  const [token, auth, user, password] = ["_authToken", "_auth", "username", "_password"]
    .map((key) => npmrc[prefix + key]);
  if (token) return `Bearer ${token}`;
  if (auth) return `Basic ${auth}`;
  return user && password ? basicLogin(user, atob(password)) : undefined;
}

/** A host that has a login counts too: the repo's own .npmrc may be what sends a scope there. */
function registriesIn(npmrc: Npmrc): Registry[] {
  const named = Object.keys(npmrc).filter((key) => NAMES_A_REGISTRY.test(key)).flatMap((key) =>
    urlsIn(npmrc[key]).map((url) => {
      const registry = registryAt(url);
      const unscoped = key === "registry" ? loginAt(npmrc, "") : undefined;
      return { ...registry, authorization: registry.authorization ?? unscoped };
    })
  );
  const prefixes = new Set(Object.keys(npmrc).flatMap((key) => /^\/\/.+:/.exec(key) ?? []));
  const loggedIn = [...prefixes].flatMap((prefix) => {
    const authorization = loginAt(npmrc, prefix);
    const [secure, plain] = ["https:", "http:"].map((scheme) => scheme + prefix.slice(0, -1));
    if (!authorization || !URL.canParse(secure)) return [];
    const isPlain = named.some(({ url }) => new URL(url).origin === new URL(plain).origin);
    return [{ ...registryAt(isPlain ? plain : secure), authorization }];
  });
  return [...loggedIn, ...named];
}

function networkVariables({ cafile, proxy, "https-proxy": secure = proxy }: Npmrc): Environment {
  const variables = { npm_config_cafile: cafile, HTTP_PROXY: proxy, HTTPS_PROXY: secure };
  return Object.fromEntries(Object.entries(variables).filter(([, value]) => value?.includes("/")));
}

async function configured(): Promise<Configured> {
  const npmrc = await readNpmrc();
  const kept = Object.entries(npmrc).filter(([key, value]) =>
    NAMES_A_REGISTRY.test(key) || HARMLESS.test(key) ||
    /^[a-z-]+$/.test(key) && key !== "otp" && /^(true|false|\d{1,6})$/.test(value)
  );
  return {
    registries: registriesIn(npmrc),
    env: networkVariables(npmrc),
    files: { ".npmrc": kept.map(([key, value]) => `${key}=${withoutLogins(value)}\n`).join("") },
    read: kept.flatMap(([, value]) => pathsIn(value)),
  };
}

function settingsFiles(): string[] {
  const node = which("node");
  const variables = ["npm_config_userconfig", "npm_config_globalconfig"]
    .flatMap((name) => [name, name.toUpperCase()]);
  return [
    "/etc/npmrc",
    ...node ? [join(dirname(realPath(node)), "../etc/npmrc")] : [],
    ...Object.values(pickVariables(variables)),
  ];
}

/** Any script may call npx. */
export const npm: PackageManager = { usedBy: /./, configured, settingsFiles };
