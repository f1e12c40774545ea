import { basename, join } from "@std/path";
import type { PackManifest } from "../bench/pack_schema.ts";
import { cachedFolder, evict, isCached } from "../system/cache.ts";
import { CA_VARIABLES, NETWORK_VARIABLES, pickVariables } from "../system/environment.ts";
import { BlockedError } from "../system/errors.ts";
import { copyFiles, exists, isInside, makeFolder, writeJson } from "../system/files.ts";
import { hashValue } from "../system/hash.ts";
import { cachePath, which } from "../system/places.ts";
import { announce } from "../system/progress.ts";
import { lastLines, trustedShell } from "../system/shell.ts";
import { type PackContents, readJsonObject } from "./contents.ts";
import { runPackCommand } from "./pack_command.ts";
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

/** A mirror's address, for a build on a closed network. */
const INDEX_VARIABLES = [
  "UV_INDEX*",
  "UV_DEFAULT_INDEX",
  "UV_NATIVE_TLS",
  "PIP_INDEX_URL",
  "npm_config_registry",
];

function toolsIn(folder: string): PackTools {
  return { folder, root: join(folder, "pack"), bin: join(folder, "bin") };
}

type PackageJson = Record<string, unknown>;

async function installDependencies(
  pack: Verified,
  spec: PackageJson,
  folder: string,
): Promise<void> {
  const dependencies = { ...Object(spec.peerDependencies), ...Object(spec.dependencies) };
  const optionalDependencies = Object(spec.optionalDependencies);
  if (Object.keys({ ...dependencies, ...optionalDependencies }).length === 0) return;
  writeJson(join(folder, "package.json"), { private: true, dependencies, optionalDependencies });
  const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--global=false"];
  if (pack.dependenciesAsOf) flags.push(`--before=${pack.dependenciesAsOf}`);
  const $ = trustedShell({
    cwd: folder,
    failure: (stderr) =>
      new BlockedError(
        `pack ${pack.name}: npm could not install its dependencies. Check the network.\n` +
          lastLines(stderr),
      ),
  });
  await $`npm install ${flags} --prefix ${folder}`;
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

async function build(pack: Verified, tools: PackTools): Promise<void> {
  announce(`Installing the programs of pack ${pack.name} into the cache (once)...`);
  copyFiles(pack.folder, tools.root, packFiles(pack.folder));
  makeFolder(tools.bin);
  if (pack.source.npm) {
    // Not installed by name: what runs must be the verified files, wherever they were fetched from.
    const spec = readJsonObject(join(tools.root, "package.json"));
    await installDependencies(pack, spec, tools.folder);
    linkPrograms(spec, tools);
  }
  if (!pack.install?.build) return;
  const failure = await runPackCommand(pack.install.build, {
    cwd: tools.folder,
    bins: [tools.bin],
    write: [tools.folder],
    hide: [],
    network: true,
    read: Object.values(pickVariables(CA_VARIABLES)),
    env: {
      ...pickVariables([...NETWORK_VARIABLES, ...INDEX_VARIABLES]),
      ...pack.env,
      PACK: tools.root,
      TOOLS: tools.folder,
    },
  });
  if (failure) {
    throw new BlockedError(
      `pack ${pack.name}: install.build, which may need the network, ${failure}`,
    );
  }
}

/** Only the pack's own files count: a build or an interpreter may leave more beside them. */
function isIntact(pack: Verified, { root }: PackTools): boolean {
  const copied = hashFiles(root);
  return Object.entries(hashFiles(pack.folder)).every(([path, hash]) => copied[path] === hash);
}

/** Builds them on first use. Null for a pack that has no code to run. */
export async function packTools(pack: Verified): Promise<PackTools | null> {
  const missing = pack.needs?.find((program) => which(program) === null);
  if (missing) {
    throw new BlockedError(
      `pack ${pack.name} needs ${missing}, which is not on PATH. Install it first.`,
    );
  }
  const hasCode = pack.opencodePlugin || Object.keys(pack.mcpServers).length > 0;
  if (!pack.install && !(hasCode && pack.source.npm)) return null;
  const recipe = [pack.hash, pack.install?.build, pack.dependenciesAsOf, Deno.build.target];
  const key = `pack-tools/${pack.name}-${hashValue(recipe)}`;
  if (isCached(key) && !isIntact(pack, toolsIn(cachePath(key)))) evict(key);
  return toolsIn(await cachedFolder(key, (folder) => build(pack, toolsIn(folder))));
}
