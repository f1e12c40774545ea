import type { Bench } from "../bench/bench.ts";
import type { Config } from "../bench/config.ts";
import type { PackManifest } from "../bench/pack_schema.ts";
import type { BenchSandbox } from "../sandbox/sandbox.ts";
import { FlowbenchError, UsageError } from "../system/errors.ts";
import { hashValue } from "../system/hash.ts";
import { NO_CONTENTS, type PackContents, readContents } from "./contents.ts";
import { requireContents } from "./require_contents.ts";
import { fetchPack, hashFiles, isFetched, packFolder, remedyFor, verifyPack } from "./store.ts";
import { type PackTools, packTools } from "./tools.ts";

/** A pack that is on this machine and verified. */
export interface Pack extends PackManifest, PackContents {
  folder: string;
  hash: string;
  tools: PackTools | null;
  /** `folder` is a copy that lacks some parts. `tools` still has them. */
  isSlim?: boolean;
}

/** An installer, or a plugin that registers its commands in code, makes the contents as it runs. */
export function contentsOf(manifest: PackManifest, folder: string): PackContents {
  return manifest.install || manifest.registers ? NO_CONTENTS : readContents(folder);
}

/** Fetches the pack on first use. */
export async function loadPack(manifest: PackManifest): Promise<Omit<Pack, "tools">> {
  if (!isFetched(manifest)) await fetchPack(manifest);
  const faults = verifyPack(manifest);
  if (faults.length > 0) {
    throw new FlowbenchError(
      `pack ${manifest.name}: ${faults.slice(0, 5).join("; ")}. ${remedyFor(manifest)}`,
    );
  }
  const folder = packFolder(manifest);
  const hash = manifest.hash ?? hashValue(hashFiles(folder));
  const pack = { ...manifest, ...contentsOf(manifest, folder), folder, hash };
  requireContents(pack);
  return pack;
}

/** The wiring that the config asks for, or else the pack's own. */
export function wiringOf(pack: PackManifest, config: Config): PackManifest["wiring"] {
  return config.wiring?.[pack.name] ?? pack.wiring;
}

/** Whether it has code that runs even though no model asks for it. */
function runsCode(
  { install, opencodePlugin, hooks, mcpServers, settings }: Omit<Pack, "tools">,
): boolean {
  const started = Object.keys({ ...hooks, ...mcpServers, ...settings });
  return Boolean(install ?? opencodePlugin) || started.length > 0;
}

/** The config's packs, each with the wiring that the config asks for. */
export async function loadPacks(
  { bench, sandbox }: { bench: Bench; sandbox: BenchSandbox },
  { config, agent }: { config: Config; agent: string },
): Promise<Pack[]> {
  const packs = [];
  for (const name of config.packs) {
    const { onlyFor } = bench.pack(name);
    if (onlyFor?.includes(agent) === false) {
      throw new UsageError(
        `pack ${name} does not work with ${agent}. Use --agent ${onlyFor.join(" or ")}.`,
      );
    }
    const pack = await loadPack(bench.pack(name));
    const wiring = wiringOf(pack, config);
    if (pack.install && wiring === "plugin") {
      throw new UsageError(
        `pack ${name} installs itself in the project, so it cannot be a plugin. ` +
          'Wire it as "project".',
      );
    }
    // The built-in bench may be rehearsed without a sandbox, but only its own packs are ours.
    const isInBench = pack.source.folder && pack.path && pack.root === bench.root;
    if (!isInBench && runsCode(pack)) sandbox.allowOthersCode();
    packs.push({ ...pack, wiring, tools: await packTools(pack, sandbox) });
  }
  return packs;
}

/** What the worker needs to run the packs' programs. */
export function packSurroundings(
  packs: readonly Pack[],
): { bins: string[]; read: string[]; env: Record<string, string> } {
  return {
    bins: packs.flatMap(({ tools }) => tools ? [tools.bin] : []),
    read: packs.flatMap(({ tools }) => tools ? [tools.folder] : []),
    env: Object.assign({}, ...packs.map(({ env }) => env)),
  };
}

/** The names that a pack can be called by. */
export function entryPoints(pack: PackContents): string[] {
  return [...new Set([...pack.skills.map(({ name }) => name), ...Object.keys(pack.commands)])];
}

/**
 * A sentence for each skill name that stacked packs share. The later pack's is the one in force.
 */
export function collisions(packs: readonly Pack[]): string[] {
  const owners = new Map<string, string>();
  const sentences = [];
  for (const pack of packs) {
    for (const name of entryPoints(pack)) {
      const earlier = owners.get(name);
      owners.set(name, pack.name);
      if (!earlier) continue;
      sentences.push(
        `the skill "${name}" is in both ${earlier} and ${pack.name}; the name goes to ${pack.name}`,
      );
    }
  }
  return sentences;
}
