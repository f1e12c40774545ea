import { basename, join } from "@std/path";
import type { Install } from "../agents/agent.ts";
import { hashedVersion, versionOf } from "../agents/locate.ts";
import type { Campaign } from "../campaign/campaign.ts";
import type { Role } from "../campaign/plan_run.ts";
import { cachedFolder } from "../system/cache.ts";
import { BlockedError } from "../system/errors.ts";
import { isInside, statOf } from "../system/files.ts";
import { hashValue } from "../system/hash.ts";
import { cachePath } from "../system/places.ts";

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

/** Each executable's stamp when the campaign first found it. */
const stamps = new Map<string, string>();

/** The campaign, with each agent held at the version that it has now. */
export function holdVersions(campaign: Campaign): Campaign {
  return {
    ...campaign,
    async install(agent, config): Promise<Install> {
      const held = await hold(await campaign.install(agent, config));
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
    : await versionOf(install.executable);
  if (version === install.version) return;
  throw new BlockedError(
    `${agent.name} changed from ${install.version} to ${version} during the campaign. ` +
      `Point --${agent.name} at ${install.version}, and run the matrix again.`,
  );
}
