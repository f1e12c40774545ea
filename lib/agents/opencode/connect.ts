import { dirname, join } from "@std/path";
import type { Environment } from "../../system/environment.ts";
import { makeFolder, writeJson, writeText } from "../../system/files.ts";
import { secretsIn } from "../../system/secrets.ts";
import type { Connection, ConnectRequest } from "../agent.ts";
import { QUIET, ripgrep } from "./catalogue.ts";
import { observerPath, skipPluginLibrary } from "./layout.ts";
import { shareLogin } from "./login.ts";
import OBSERVER from "./observer.mjs" with { type: "text" };
import { addressIn, reachProvider, splitModel } from "./provider.ts";
import { userProvider } from "./user_config.ts";

/** Named outright, since in a task's own container HOME is the image's. */
function ownFolders(home: string): Environment {
  return {
    XDG_CONFIG_HOME: join(home, ".config"),
    XDG_CACHE_HOME: join(home, ".cache"),
    XDG_DATA_HOME: join(home, ".local/share"),
    XDG_STATE_HOME: join(home, ".local/state"),
  };
}

function writeConfig(home: string, provider: string, definition: unknown): void {
  const folder = join(home, ".config", "opencode");
  skipPluginLibrary(folder);
  writeJson(join(folder, "opencode.json"), {
    provider: { [provider]: definition },
    enabled_providers: [provider],
    share: "disabled",
    snapshot: false,
  });
}

/** Claude Code takes this variable without the version, and OpenCode's client with it. */
function withVersion(url: string): string {
  return `${url.replace(/(\/v1)?\/*$/, "")}/v1`;
}

/** For its own options and for each model's. Any other credential is one that it signs with. */
function withStandIns(definition: unknown, { vault, redactor }: ConnectRequest): unknown {
  return JSON.parse(JSON.stringify(definition), (key, value) => {
    if (key === "headers") return vault.headers(value);
    if (typeof value !== "string") return value;
    if (["apiKey", "authToken"].includes(key)) return vault.standIn(value);
    const filledIn = secretsIn(Deno.env.toObject()).filter((secret) => value.includes(secret));
    redactor.add([...secretsIn({ [key]: value }), ...filledIn]);
    return value;
  });
}

export async function connect(request: ConnectRequest): Promise<Connection> {
  const { place: { home }, model, scripted, vault } = request;
  const { provider, id } = splitModel(model);
  const rg = await ripgrep();
  Deno.symlinkSync(rg, join(makeFolder(join(home, ".cache/opencode/bin")), "rg"));
  writeText(observerPath(home), OBSERVER);
  const paths = [dirname(rg)];
  if (scripted !== null) {
    // The scripted model speaks one provider's API, whichever model it plays.
    const options = { baseURL: withVersion(scripted), apiKey: "rehearsal-dummy-key" };
    writeConfig(home, "anthropic", { options, models: { [id]: {} } });
    return {
      env: { ...QUIET, ...ownFolders(home), npm_config_offline: "true" },
      paths,
      standIn: { model: `anthropic/${id}` },
    };
  }
  const { definition } = userProvider(provider);
  const { env, ...reach } = await reachProvider(definition, request);
  // The AWS profile that the run is lent is the default one.
  if (env.AWS_PROFILE) delete definition.options?.profile;
  const [baseURL = ""] = reach.endpoints;
  const isFromCatalogue = !addressIn(definition) && !Object.values(env).includes(baseURL);
  // Only an address in the config can be rerouted.
  if (isFromCatalogue && await vault.reroute(baseURL) !== baseURL) {
    definition.options = { ...definition.options, baseURL };
  }
  if (env.ANTHROPIC_BASE_URL) env.ANTHROPIC_BASE_URL = withVersion(env.ANTHROPIC_BASE_URL);
  writeConfig(home, provider, await vault.reroute(withStandIns(definition, request)));
  const share = shareLogin(provider, { home, vault });
  return {
    env: { ...env, ...QUIET, ...ownFolders(home) },
    paths: [...paths, ...reach.paths],
    endpoints: reach.endpoints,
    async refresh(): Promise<void> {
      share();
      await reach.refresh?.();
    },
  };
}
