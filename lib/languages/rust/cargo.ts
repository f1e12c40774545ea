import { dirname, join, resolve } from "@std/path";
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

type Tables = Record<string, Record<string, string>>;

const FOLDER_KEYS = ["directory", "local-registry"];

/** A registry keeps its files beside its index. */
function registriesAt(index = "", token?: string): Registry[] {
  return urlsIn(index).map((address) => {
    const { url, authorization } = registryAt(address);
    return { url: new URL("..", url).href, authorization: token ?? authorization };
  });
}

async function configured(): Promise<Configured> {
  const home = Deno.env.get("CARGO_HOME") || join(homeFolder(), ".cargo");
  const [config, credentials] = ["config", "credentials"].map((name) =>
    readTextIfAny(join(home, name)) ?? readTextIfAny(join(home, `${name}.toml`)) ?? ""
  );
  const { parse, stringify } = await import("smol-toml");
  const { source = {}, registries: named = {} } = parse(config) as Record<string, Tables>;
  const { registries: logins = {} } = parse(credentials) as Record<string, Tables>;
  const typed = Object.keys(Deno.env.toObject())
    .flatMap((name) => /^CARGO_REGISTRIES_(\w+)_INDEX$/.exec(name)?.[1] ?? [])
    .map((name) => name.toLowerCase().replaceAll("_", "-"));

  const registries = Object.values(source).flatMap(({ registry }) => registriesAt(registry));
  const kept: Tables = {};
  for (const name of new Set([...Object.keys(named), ...typed])) {
    const setting = (key: string): string | undefined =>
      Deno.env.get(`CARGO_REGISTRIES_${name}_${key}`.toUpperCase().replaceAll("-", "_")) ??
        logins[name]?.[key] ?? named[name]?.[key];
    const [index, token] = [setting("index"), setting("token")];
    if (index === undefined) continue;
    registries.push(...registriesAt(index, token));
    kept[name] = { index, ...token && { token: STAND_IN_TOKEN } };
  }
  const read = [];
  for (const table of Object.values(source)) {
    for (const key of FOLDER_KEYS.filter((key) => table[key])) {
      table[key] = resolve(dirname(home), table[key]);
      read.push(table[key]);
    }
  }
  const registry = { "global-credential-providers": ["cargo:token"] };
  const text = withoutLogins(stringify({ source, registries: kept, registry }));
  return { registries, files: { ".cargo/config.toml": text }, read };
}

const MANIFEST = `[package]
name = "trial"
version = "0.1.0"
[lib]
path = "lib.rs"
[dependencies]
cfg-if = "1"`;

export const cargo: PackageManager = {
  usedBy: /\bcargo\b/i,
  configured,
  trial: `echo '${MANIFEST}' >Cargo.toml && CARGO_NET_RETRY=0 cargo fetch`,
};
