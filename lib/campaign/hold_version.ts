import { basename, dirname, join } from "@std/path";
import type { Agent, Install } from "../agents/agent.ts";
import { executableAt, hashedVersion, locate, versionOf } from "../agents/locate.ts";
import type { Campaign } from "../run/plan/campaign.ts";
import type { Role } from "../run/plan/plan_run.ts";
import type { Meta } from "../store/meta.ts";
import { isSound, RunIndex } from "../store/run_index.ts";
import { cachedFolder } from "../system/cache.ts";
import { BlockedError } from "../system/errors.ts";
import { isInside, statOf, walk } from "../system/files.ts";
import { hashValue } from "../system/hash.ts";
import { cachePath } from "../system/places.ts";
import { announce } from "../system/progress.ts";

/** Larger than any script or launcher, and smaller than any agent's native executable. */
const SELF_CONTAINED_BYTES = 20 << 20;

/** Changes when the file is replaced. */
function fileStamp(path: string): string {
  const info = statOf(path);
  return `${info?.ino} ${info?.size} ${info?.mtime?.getTime()}`;
}

/** A script depends on the files around it, so only a self-contained executable can be held. */
function isSelfContained({ executable, tiedToFolder }: Install): boolean {
  return !tiedToFolder && (statOf(executable)?.size ?? 0) > SELF_CONTAINED_BYTES;
}

/** Links the executable into the cache, where an update in the night cannot replace it. */
async function hold(install: Install): Promise<Install> {
  if (isInside(install.executable, cachePath()) || !isSelfContained(install)) return install;
  const name = basename(install.executable);
  const cacheKey = `held/${install.version}-${hashValue(install.executable).slice(0, 8)}`;
  const folder = await cachedFolder(cacheKey, (into) => {
    try {
      Deno.linkSync(install.executable, join(into, name));
    } catch {
      Deno.copyFileSync(install.executable, join(into, name));
    }
  });
  return { ...install, executable: join(folder, name), paths: [folder] };
}

/** Null if that fails, or gives another version. */
async function locateAt(
  agent: Agent,
  version: string,
  find: () => string | Promise<string>,
): Promise<Install | null> {
  try {
    const install = await locate(agent, await find());
    return install.version === version ? install : null;
  } catch (error) {
    if (error instanceof BlockedError) return null;
    throw error;
  }
}

/** The copy that was held, or else npm's. */
async function earlierInstall(
  agent: Agent,
  found: Install,
  version: string,
): Promise<Install | null> {
  const { distribution } = agent;
  const [name] = Object.keys(distribution?.npm ?? {});
  // The user's own wrapper may choose the account or the network, so it is never passed over.
  const isWrapper = !isSelfContained(found) && !found.executable.includes(`/node_modules/${name}/`);
  if (!distribution || isWrapper) return null;
  const held = walk(cachePath("held")).filter((path) => dirname(path).startsWith(`${version}-`));
  for (const path of held) {
    const install = await locateAt(agent, version, () => cachePath("held", path));
    if (install) return install;
  }
  return await locateAt(agent, version, () => executableAt(distribution, version));
}

/**
 * The version of the agent that a config's runs have, or else those of the command's other configs.
 * Unless the user names an executable, that of any run of the campaign serves too.
 */
function begunWith(
  metas: readonly Meta[],
  wanted: { config?: string; others: readonly string[]; isNamed: boolean },
): string | undefined {
  const meta = metas.find(({ config }) => config === wanted.config) ??
    metas.find(({ config }) => wanted.others.includes(config) || !wanted.isNamed);
  return meta?.conditions.agent_version;
}

/** Each executable's stamp when the campaign first found it. */
const stamps = new Map<string, string>();

/**
 * The campaign, with each agent held at the version that it began with, or else that it has now.
 * `configs` are the names of those that the command will run.
 */
export function holdVersions(campaign: Campaign, configs: readonly string[] = []): Campaign {
  const pinned = campaign.bench.configs.filter(({ agentVersion }) => agentVersion);
  const metas = [...new RunIndex(campaign.out).current().values()]
    .filter((run) => run.meta.tag === campaign.tag && isSound(run))
    .map(({ meta }) => meta)
    .filter((meta) => !pinned.some(({ name }) => name === meta.config))
    .sort((a, b) => b.started_at.localeCompare(a.started_at));
  const earlier = new Map<string, Promise<Install | null>>();
  const goBack = async (agent: Agent, found: Install, version: string): Promise<Install | null> => {
    const install = await earlierInstall(agent, found, version);
    if (install === null) return null;
    announce(
      `This campaign began with ${agent.name} ${version}, and goes on with it. ` +
        `For ${found.version}, use another --tag or --out, or \`decide --again\`.`,
    );
    return install;
  };
  return {
    ...campaign,
    async install(agent, config): Promise<Install> {
      const found = await campaign.install(agent, config);
      const version = begunWith(metas.filter((meta) => meta.agent === agent.name), {
        config: config?.name,
        others: configs,
        isNamed: campaign.executables[agent.name] !== undefined,
      }) ?? found.version;
      const key = `${agent.name} ${version}`;
      if (version !== found.version && !earlier.has(key)) {
        earlier.set(key, goBack(agent, found, version));
      }
      const held = await hold(await earlier.get(key) ?? found);
      if (!stamps.has(held.executable)) stamps.set(held.executable, fileStamp(held.executable));
      return held;
    },
  };
}

/**
 * Throws if the agent has changed. A launcher can stay the same while what it starts is updated.
 */
export async function requireSameVersion({ agent, install }: Role): Promise<void> {
  const isUntouched = stamps.get(install.executable) === fileStamp(install.executable);
  if (isSelfContained(install) && isUntouched) return;
  const version = install.hashed
    ? hashedVersion(install.hashed)
    : await versionOf(install.executable, agent.distribution);
  if (version === install.version) return;
  throw new BlockedError(
    `${agent.name} changed from ${install.version} to ${version} during the campaign. ` +
      `Point --${agent.name} at ${install.version}, and run it again.`,
  );
}
