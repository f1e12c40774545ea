// An install runs other people's code, and needs the network. It gets the user's registries alone.
import { join } from "@std/path";
import {
  type Configured,
  type PackageManager,
  STAND_IN_TOKEN,
} from "../languages/package_manager.ts";
import { allPackageManagers } from "../languages/registry.ts";
import { type Environment, pickVariables } from "../system/environment.ts";
import { makeFolder, namesIn, readTextIfAny, writeJson, writeText } from "../system/files.ts";
import { hashValue } from "../system/hash.ts";
import { parseLine } from "../system/lines.ts";
import { cachePath, tempFolder } from "../system/places.ts";
import { capture, type Captured } from "./capture.ts";
import { basicEnvironment, CA_VARIABLES, NETWORK_VARIABLES } from "./environment.ts";
import type { Reach } from "./proxy/hosts.ts";
import { startProxy } from "./proxy/proxy.ts";
import type { BenchSandbox } from "./sandbox.ts";

const INSTALL_SECONDS = 1800;
const TRIAL_SECONDS = 120;

export interface Install {
  /** A shell line. */
  command: string;
  cwd: string;
  /** Besides `cwd`. */
  write?: readonly string[];
  read?: readonly string[];
  /** Folders to put first on PATH. */
  bins?: readonly string[];
  env?: Environment;
}

export interface Installed extends Captured {
  /** The hosts that it asked for and was refused. */
  refused: string[];
  /** Those that it was allowed, and that did not answer. */
  down: string[];
}

type Setup = Required<Configured>;

/** Each is read once a process. */
const configs = new Map<PackageManager, Promise<Configured>>();

async function readSetup(managers: readonly PackageManager[]): Promise<Setup> {
  for (const manager of managers) {
    configs.set(manager, configs.get(manager) ?? manager.configured());
  }
  const all = await Promise.all(managers.map((manager) => configs.get(manager)!));
  return {
    registries: all.flatMap(({ registries }) => registries),
    env: Object.assign({}, ...all.map(({ env }) => env), pickVariables(NETWORK_VARIABLES)),
    files: Object.assign({}, ...all.map(({ files }) => files)),
    read: all.flatMap(({ read = [] }) => read),
  };
}

/** A repo's settings often take a token from a variable, and some installers stop if it is unset. */
function standInVariables(folder: string): Environment {
  const isPlainFile = (name: string): boolean => Deno.lstatSync(join(folder, name)).isFile;
  const names = namesIn(folder).filter((name) => /^\.(npmrc|yarnrc\.yml)$/.test(name))
    .filter(isPlainFile)
    .flatMap((name) => [...Deno.readTextFileSync(join(folder, name)).matchAll(/\$\{(\w+)\}/g)]);
  return Object.fromEntries(names.map(([, name]) => [name, STAND_IN_TOKEN]));
}

async function runBehindProxy(
  { command, cwd, write = [], read = [], bins, env: own }: Install,
  options: { sandbox: BenchSandbox; setup: Setup; reach: Reach; seconds: number },
): Promise<Installed & { reached: string[] }> {
  const { sandbox, setup, reach } = options;
  using scratch = tempFolder();
  const [home, tmp] = ["home", "tmp"].map((name) => makeFolder(join(scratch.path, name)));
  for (const [path, text] of Object.entries(setup.files)) writeText(join(home, path), text);
  await using proxy = await startProxy({ ...setup, ...reach, ownLoopback: sandbox.ownLoopback });
  const env = {
    ...standInVariables(cwd),
    ...setup.env,
    ...basicEnvironment({ home, tmp, bins }),
    ...own,
    ...proxy.env,
    // Yarn 2 reads no other names.
    YARN_HTTP_PROXY: proxy.env.HTTP_PROXY,
    YARN_HTTPS_PROXY: proxy.env.HTTPS_PROXY,
  };
  const certificates = Object.values(pickVariables(CA_VARIABLES, setup.env));
  const access = proxy.confine({
    write: [cwd, ...write, home, tmp],
    read: [...read, ...sandbox.expose, ...setup.read, ...certificates],
    hide: sandbox.hide,
    network: false,
    installs: true,
  });
  const ran = await capture(
    { argv: ["/bin/sh", "-c", command], cwd, env, sandbox, access },
    options,
  );
  return {
    ...ran,
    refused: proxy.hosts("refused"),
    down: proxy.hosts("down"),
    reached: proxy.hosts("allowed"),
  };
}

const trials = new Map<string, Promise<string[]>>();

/** The hosts that a trial reaches. They are stored once it has worked. */
function trialHosts(
  trial: Pick<Install, "command" | "bins" | "read">,
  { sandbox, setup }: { sandbox: BenchSandbox; setup: Setup },
): Promise<string[]> {
  const urls = setup.registries.map(({ url }) => url);
  const path = cachePath("registries", `${hashValue([trial, urls, setup.files])}.json`);
  async function find(): Promise<string[]> {
    using folder = tempFolder();
    const options = { sandbox, setup, reach: { sealed: false, hosts: [] }, seconds: TRIAL_SECONDS };
    const { code, reached } = await runBehindProxy({ ...trial, cwd: folder.path }, options);
    if (code === 0) writeJson(path, reached);
    return reached;
  }
  const hosts = trials.get(path) ?? parseLine(readTextIfAny(path) ?? "") ?? find();
  trials.set(path, hosts);
  return hosts;
}

/** Runs it with a fresh home, none of the user's variables, and none of their tokens. */
export async function runInstall(install: Install, sandbox: BenchSandbox): Promise<Installed> {
  const { bins, read } = install;
  const signs = [install.command, ...namesIn(install.cwd)];
  const managers = allPackageManagers().filter(({ usedBy }) =>
    signs.some((sign) => usedBy.test(sign))
  );
  const setup = await readSetup(managers);
  const hosts = [...sandbox.reach.hosts];
  for (const { trial: command } of sandbox.reach.sealed ? managers : []) {
    if (command) hosts.push(...await trialHosts({ command, bins, read }, { sandbox, setup }));
  }
  const reach = { ...sandbox.reach, hosts };
  return await runBehindProxy(install, { sandbox, setup, reach, seconds: INSTALL_SECONDS });
}

/** Lines for the message of an install that failed. Empty if its network was not at fault. */
export function networkHint({ refused, down }: Pick<Installed, "refused" | "down">): string {
  const ofRefused =
    `\nAn install reaches only your registries, and was refused ${refused.join(", ")}. ` +
    'If it needs one, add it to "hosts" in the settings.';
  const ofDown = `\nNo answer came from ${down.join(", ")}. Check the network.`;
  return (refused.length > 0 ? ofRefused : "") + (down.length > 0 ? ofDown : "");
}
