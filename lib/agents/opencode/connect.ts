import { dirname, join } from "@std/path";
import type { Environment } from "../../system/environment.ts";
import { UsageError } from "../../system/errors.ts";
import { makeFolder, writeJson, writeText } from "../../system/files.ts";
import type { Connection, ConnectRequest } from "../agent.ts";
import { endpointsOf } from "./endpoints.ts";
import { providerVariables, shareLogin, userProvider } from "./login.ts";
import { OBSERVER, observerPath } from "./observer.ts";
import { skipPluginLibrary } from "./plugin_library.ts";
import { ripgrep } from "./ripgrep.ts";

const QUIET: Environment = {
  OPENCODE_DISABLE_AUTOUPDATE: "1",
  // The catalogue holds prices, which must not change in the middle of a campaign.
  OPENCODE_DISABLE_MODELS_FETCH: "1",
  OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
  OPENCODE_DISABLE_CLAUDE_CODE_PROMPT: "1",
};

/** Named outright, since in a task's own container HOME is the image's. */
function ownFolders(home: string): Environment {
  return {
    XDG_CONFIG_HOME: join(home, ".config"),
    XDG_CACHE_HOME: join(home, ".cache"),
    XDG_DATA_HOME: join(home, ".local/share"),
    XDG_STATE_HOME: join(home, ".local/state"),
  };
}

export function splitModel(model: string): { provider: string; id: string } {
  const [, provider, id] = /^([^/]+)\/(.+)$/.exec(model) ?? [];
  if (provider) return { provider, id };
  throw new UsageError(
    `OpenCode needs a provider before the model "${model}". Write it as PROVIDER/${model}.`,
  );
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

export async function connect(
  { place: { home }, model, scripted, redactor }: ConnectRequest,
): Promise<Connection> {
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
  const definition = userProvider(provider);
  const env = providerVariables(provider, definition);
  if (env.ANTHROPIC_BASE_URL) env.ANTHROPIC_BASE_URL = withVersion(env.ANTHROPIC_BASE_URL);
  const { apiKey, headers, baseURL } = definition.options ?? {};
  const written = [apiKey ?? "", ...Object.values(headers ?? {})].map((value) => String(value));
  const named = written.flatMap((value) =>
    [...value.matchAll(/\{env:(\w+)\}/g)].map(([, name]) => env[name] ?? "")
  );
  redactor.add([...written.map((value) => value.replace(/^Bearer\s+/i, "")), ...named]);
  writeConfig(home, provider, definition);
  const share = shareLogin(provider, { home, redactor });
  return {
    env: { ...env, ...QUIET, ...ownFolders(home) },
    paths,
    endpoints: endpointsOf(provider, baseURL ?? definition.api, env),
    refresh: () => Promise.resolve(share()),
  };
}
