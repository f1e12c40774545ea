import { basename, join } from "@std/path";
import type { PackManifest } from "../bench/pack_schema.ts";
import { networkHint, runInstall } from "../sandbox/installer.ts";
import type { BenchSandbox } from "../sandbox/sandbox.ts";
import { cachedFolder, evict, isCached } from "../system/cache.ts";
import { BlockedError } from "../system/errors.ts";
import { copyFiles, exists, isInside, makeFolder, writeJson } from "../system/files.ts";
import { hashValue } from "../system/hash.ts";
import { cachePath, which } from "../system/places.ts";
import { announce } from "../system/progress.ts";
import { shellWord } from "../system/text.ts";
import { type PackContents, readJsonObject } from "./contents.ts";
import { describeFailure, NO_TELEMETRY } from "./pack_command.ts";
import { packFiles } from "./source.ts";
import { hashFiles } from "./store.ts";

/** A pack made runnable, in the cache. */
export interface PackTools {
  /** All that a sandbox must show. */
  folder: string;
  /** A copy of the pack whose imports resolve. */
  root: string;
  /** Its programs. */
  bin: string;
}

type Verified = PackManifest & PackContents & { folder: string; hash: string };

function toolsIn(folder: string): PackTools {
  return { folder, root: join(folder, "pack"), bin: join(folder, "bin") };
}

type PackageJson = Record<string, unknown>;

/** Lists its dependencies in `folder`, and gives the command that installs them, if it has any. */
function listDependencies(pack: Verified, spec: PackageJson, folder: string): string | undefined {
  const dependencies = { ...Object(spec.peerDependencies), ...Object(spec.dependencies) };
  const optionalDependencies = Object(spec.optionalDependencies);
  if (Object.keys({ ...dependencies, ...optionalDependencies }).length === 0) return undefined;
  writeJson(join(folder, "package.json"), { private: true, dependencies, optionalDependencies });
  const before = pack.dependenciesAsOf ? ` --before=${shellWord(pack.dependenciesAsOf)}` : "";
  return `npm install --ignore-scripts --no-audit --no-fund --global=false${before}`;
}

function linkPrograms(spec: PackageJson, { root, bin }: PackTools): void {
  const programs = typeof spec.bin === "string"
    ? { [String(spec.name)]: spec.bin }
    : Object(spec.bin);
  for (const [name, path] of Object.entries<string>(programs)) {
    const script = join(root, path);
    if (!isInside(script, root) || !exists(script)) continue;
    Deno.chmodSync(script, 0o755);
    Deno.symlinkSync(script, join(bin, basename(name)));
  }
}

async function build(pack: Verified, tools: PackTools, sandbox: BenchSandbox): Promise<void> {
  async function run(what: string, command: string | undefined): Promise<void> {
    if (command === undefined) return;
    sandbox.allowOthersCode();
    const env = { ...NO_TELEMETRY, ...pack.env, PACK: tools.root, TOOLS: tools.folder };
    const ran = await runInstall({ command, cwd: tools.folder, bins: [tools.bin], env }, sandbox);
    const failure = describeFailure(ran);
    if (failure === null) return;
    throw new BlockedError(
      `pack ${pack.name}: ${what}, which may need the network, ${failure}${networkHint(ran)}`,
    );
  }

  announce(`Installing the programs of pack ${pack.name} into the cache (once)...`);
  copyFiles(pack.folder, tools.root, packFiles(pack.folder));
  makeFolder(tools.bin);
  if (pack.source.npm) {
    // Not installed by name: what runs must be the verified files, wherever they were fetched from.
    const spec = readJsonObject(join(tools.root, "package.json"));
    await run("the install of its dependencies", listDependencies(pack, spec, tools.folder));
    linkPrograms(spec, tools);
  }
  await run("install.build", pack.install?.build);
}

/** Only the pack's own files count: a build or an interpreter may leave more beside them. */
function isIntact(pack: Verified, { root }: PackTools): boolean {
  const copied = hashFiles(root);
  return Object.entries(hashFiles(pack.folder)).every(([path, hash]) => copied[path] === hash);
}

/** Builds them on first use. Null for a pack that has no code to run. */
export async function packTools(pack: Verified, sandbox: BenchSandbox): Promise<PackTools | null> {
  const missing = pack.needs?.find((program) => which(program) === null);
  if (missing) {
    throw new BlockedError(
      `pack ${pack.name} needs ${missing}, which is not on PATH. Install it first.`,
    );
  }
  const hasCode = pack.opencodePlugin || Object.keys(pack.mcpServers).length > 0;
  if (!pack.install && !(hasCode && pack.source.npm)) return null;
  const recipe = [pack.hash, pack.install?.build, pack.dependenciesAsOf, Deno.build.target];
  // A pack that was trimmed must not run from a copy of its whole source.
  if (!pack.install || pack.source.folder) recipe.push(hashValue(packFiles(pack.folder)));
  const key = `pack-tools/${pack.name}-${hashValue(recipe)}`;
  if (isCached(key) && !isIntact(pack, toolsIn(cachePath(key)))) evict(key);
  return toolsIn(await cachedFolder(key, (folder) => build(pack, toolsIn(folder), sandbox)));
}
