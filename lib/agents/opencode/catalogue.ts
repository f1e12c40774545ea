// What OpenCode knows of its providers. It is asked once for each version, with no login.
import { get } from "node:http";
import { join } from "@std/path";
import { NO_ACCESS } from "../../sandbox/access.ts";
import { capture } from "../../sandbox/capture.ts";
import { basicEnvironment } from "../../sandbox/environment.ts";
import { launch } from "../../sandbox/launch.ts";
import { none } from "../../sandbox/none.ts";
import { probeSandbox } from "../../sandbox/probe.ts";
import { startProxy } from "../../sandbox/proxy/proxy.ts";
import { cachedFolder } from "../../system/cache.ts";
import { startTimer } from "../../system/clock.ts";
import type { Environment } from "../../system/environment.ts";
import { BlockedError } from "../../system/errors.ts";
import { writeJson } from "../../system/files.ts";
import { hashValue } from "../../system/hash.ts";
import { parseLine } from "../../system/lines.ts";
import { tempFolder } from "../../system/places.ts";
import { lastLines } from "../../system/shell.ts";
import type { Install } from "../agent.ts";
import { pinnedExecutable, PLATFORM } from "../locate.ts";
import { skipPluginLibrary } from "./layout.ts";

/** OpenCode's search and skill tools need it, and would download it anew for each run. */
export function ripgrep(): Promise<string> {
  return pinnedExecutable({
    program: "rg",
    npm: { "@vscode/ripgrep": "1.18.0" },
    binaries: [`@vscode/ripgrep-${PLATFORM}/bin/rg`],
  });
}

export interface Listing {
  /** The variables that the provider reads. */
  env: string[];
  /** By model. It may hold `${NAME}`, and is empty where only the provider's library knows it. */
  urls: Record<string, string>;
}

interface Listed {
  id: string;
  env: string[];
  models: Record<string, { api: { url: string } }>;
}

export const QUIET: Environment = {
  OPENCODE_DISABLE_AUTOUPDATE: "1",
  // The catalogue holds prices, which must not change in the middle of a campaign.
  OPENCODE_DISABLE_MODELS_FETCH: "1",
  OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
  OPENCODE_DISABLE_CLAUDE_CODE_PROMPT: "1",
};

const ANSWER_SECONDS = 120;

function offlineIn(home: string): Environment {
  skipPluginLibrary(join(home, ".config/opencode"));
  return { ...basicEnvironment({ home, tmp: home }), ...QUIET, npm_config_offline: "true" };
}

async function remembered<T>(
  { version }: Install,
  question: unknown,
  ask: () => Promise<T>,
): Promise<T> {
  const key = `opencode/${hashValue([version, question])}`;
  const folder = await cachedFolder(
    key,
    async (into) => writeJson(join(into, "answer.json"), await ask()),
  );
  return JSON.parse(Deno.readTextFileSync(join(folder, "answer.json")));
}

/** Not by `fetch`, which would go through the user's proxy. */
function download(url: string, auth: string): Promise<string> {
  return new Promise((resolve, reject) => {
    get(url, { headers: { authorization: `Basic ${btoa(auth)}` } }, (response) => {
      const parts: string[] = [];
      response.setEncoding("utf8").on("data", (part) => parts.push(part));
      response.on("end", () => resolve(parts.join("")));
    }).on("error", reject);
  });
}

/** Only its server lists the providers that have no login yet. */
async function askServer({ executable }: Install): Promise<Listed[]> {
  using home = tempFolder();
  const password = crypto.randomUUID();
  const env = { ...offlineIn(home.path), OPENCODE_SERVER_PASSWORD: password };
  let output = "";
  let reply: Promise<string> | undefined;
  function onLines(lines: string[]): void {
    output += lines.join("\n");
    const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(output) ?? [];
    if (!url || reply) return;
    reply = download(`${url}/provider`, `opencode:${password}`).catch(() => "").finally(
      server.kill,
    );
  }
  const argv = [executable, "serve", "--hostname", "127.0.0.1", "--port", "0"];
  const server = launch({ argv, cwd: home.path, env, sandbox: none }, {
    stdout: onLines,
    stderr: onLines,
  });
  const timer = startTimer(ANSWER_SECONDS, server.kill);
  await server.finished.finally(timer.cancel);
  const all = parseLine(await reply ?? "")?.all;
  if (all) return all;
  throw new BlockedError(
    `\`${executable} serve\` did not list its providers.\n${lastLines(output)}`,
  );
}

/** Undefined for a provider that only the user's config defines. */
export async function listingOf(provider: string, install: Install): Promise<Listing | undefined> {
  const catalogue = await remembered(install, "providers", async () => {
    const entries = (await askServer(install)).map(({ id, env, models }): [string, Listing] => {
      const urls = Object.entries(models).map(([model, { api }]) => [model, api.url]);
      return [id, { env, urls: Object.fromEntries(urls) }];
    });
    return Object.fromEntries(entries);
  });
  return Object.hasOwn(catalogue, provider) ? catalogue[provider] : undefined;
}

/** The hosts that a provider's library calls: it gets a made-up key, behind a proxy that refuses. */
export function defaultHosts(
  provider: string,
  listing: Listing,
  install: Install,
): Promise<string[]> {
  const config = JSON.stringify({ provider: { [provider]: { models: { trial: {} } } } });
  return remembered(install, provider, async () => {
    const { sandbox } = await probeSandbox();
    using home = tempFolder();
    const refused = new AbortController();
    await using proxy = await startProxy({
      hosts: [],
      sealed: true,
      ownLoopback: sandbox.ownLoopback,
      env: {},
      onRefused: () => refused.abort(),
    });
    const keys = Object.fromEntries(listing.env.map((name) => [name, "made-up"]));
    const read = [...install.paths, install.executable];
    await capture({
      argv: [install.executable, "run", "--title", "trial", "--model", `${provider}/trial`],
      stdin: "hello",
      cwd: home.path,
      env: { ...offlineIn(home.path), ...keys, ...proxy.env, OPENCODE_CONFIG_CONTENT: config },
      sandbox,
      access: proxy.confine({ ...NO_ACCESS, write: [home.path], read }),
    }, { seconds: ANSWER_SECONDS, signal: refused.signal }).catch((error) => {
      if (!refused.signal.aborted) throw error;
    });
    return proxy.hosts("refused");
  });
}
