// Writes ./flowbench, a binary that carries the built-in bench. docs/install.md lists the flags.
import { parseArgs } from "@std/cli";
import { join, resolve } from "@std/path";
import { ownPath } from "../lib/bench/embedded.ts";
import { messageOf } from "../lib/system/errors.ts";
import { writeJson } from "../lib/system/files.ts";
import { trustedShell } from "../lib/system/shell.ts";
import { bundleSource } from "./bundle_source.ts";
import { OFFLINE_VERSION, offlineDeno } from "./offline_deno.ts";
import { writeEntry } from "./pack_bench.ts";

const root = ownPath();
const flags = parseArgs(Deno.args, {
  boolean: ["offline", "release"],
  string: ["output", "target", "entry"],
});
const output = resolve(String(flags.output ?? join(root, "flowbench")));
// The benchmarks compile an empty program the same way.
const entry = flags.entry ? resolve(String(flags.entry)) : writeEntry(root, join(root, "dist"));

async function compileWithThisDeno(): Promise<void> {
  const $ = trustedShell({ cwd: root });
  const target = flags.target ? ["--target", String(flags.target)] : [];
  // Otherwise Deno embeds every package in deno.lock, also those that only tests use.
  const options = ["-A", "--no-check", "--exclude-unused-npm", ...target];
  await $`${Deno.execPath()} compile ${options} --output ${output} ${entry}`;
  console.log(`Compiled ${output} with Deno ${Deno.version.deno}.`);
}

/** The old Deno rejects parts of deno.json, so it gets only the import map. */
function writeOfflineConfig(imports: Record<string, string>): string {
  const path = join(root, "dist", "offline.json");
  const fromDist = Object.entries(imports)
    .map(([name, target]) => [name, target.replace(/^\.\//, "../")]);
  writeJson(path, { imports: Object.fromEntries(fromDist), nodeModulesDir: false });
  return path;
}

async function compileOffline(): Promise<void> {
  const old = await offlineDeno();
  const { imports } = JSON.parse(Deno.readTextFileSync(join(root, "deno.json")));
  const config = writeOfflineConfig(imports);
  const bundled = await bundleSource(entry, { root, imports });
  const $ = trustedShell({
    cwd: root,
    env: {
      DENO_TLS_CA_STORE: "system",
      DENORT_BIN: old.executable,
      DENO_DIR: old.cache,
      DENO_NO_PACKAGE_JSON: "1",
    },
  });
  const options = ["-A", "--quiet", "--no-check", "--no-lock", "--unstable-fs"];
  await $`${old.executable} compile ${options} --config ${config} --output ${output} ${bundled}`;
  console.log(`Compiled ${output} with Deno ${OFFLINE_VERSION} from conda-forge.`);
}

async function compile(): Promise<void> {
  const needsThisDeno = flags.release || flags.target;
  if (needsThisDeno && flags.offline) {
    throw new Error("--release and --target need Deno's own runtime download. Drop --offline.");
  }
  if (needsThisDeno) return await compileWithThisDeno();
  if (flags.offline) return await compileOffline();
  try {
    await compileWithThisDeno();
  } catch (first) {
    console.error(`Deno ${Deno.version.deno} could not compile; trying the offline route.`);
    await compileOffline().catch((second) => {
      throw new Error(`${messageOf(first)}\n${messageOf(second)}`, { cause: second });
    });
  }
}

try {
  await compile();
} catch (error) {
  console.error(messageOf(error));
  Deno.exit(1);
}
