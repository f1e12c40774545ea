// Writes ./flowbench, a binary that carries the built-in bench.
import { parseArgs } from "@std/cli";
import { join, resolve } from "@std/path";
import { ownPath } from "../lib/bench/embedded.ts";
import { messageOf } from "../lib/system/errors.ts";
import { writeJson } from "../lib/system/files.ts";
import { bundleSource } from "./bundle_source.ts";
import { OFFLINE_VERSION, offlineDeno } from "./offline_deno.ts";
import { writeEntry } from "./pack_bench.ts";

const root = ownPath();
const flags = parseArgs(Deno.args, { boolean: ["offline"], string: ["output", "target", "entry"] });
const output = resolve(String(flags.output ?? join(root, "flowbench")));
// The benchmarks compile an empty program the same way.
const entry = flags.entry ? resolve(String(flags.entry)) : writeEntry(root, join(root, "dist"));

/** Gives what Deno printed if it failed, else null. */
async function compile(
  executable: string,
  program: string,
  { args, env }: { args: string[]; env?: Record<string, string> },
): Promise<string | null> {
  const command = new Deno.Command(executable, {
    args: ["compile", ...args, "-A", "--output", output, program],
    cwd: root,
    env,
  });
  const { success, stderr } = await command.output();
  return success ? null : new TextDecoder().decode(stderr).trim();
}

/** The old Deno rejects parts of deno.json, so it gets only the import map. */
async function compileOffline(): Promise<void> {
  const old = await offlineDeno();
  const { imports } = JSON.parse(Deno.readTextFileSync(join(root, "deno.json")));
  const rebased = Object.entries<string>(imports).map((
    [name, target],
  ) => [name, target.replace(/^\.\//, "../")]);
  const config = join(root, "dist", "offline.json");
  writeJson(config, { imports: Object.fromEntries(rebased), nodeModulesDir: false });
  const env = {
    DENO_TLS_CA_STORE: "system",
    DENORT_BIN: old.executable,
    DENO_DIR: old.cache,
    DENO_NO_PACKAGE_JSON: "1",
  };
  const args = ["--quiet", "--config", config, "--no-check", "--no-lock", "--unstable-fs"];
  const failure = await compile(old.executable, await bundleSource(entry, { root, imports }), {
    args,
    env,
  });
  if (failure !== null) throw new Error(`The offline compile failed:\n${failure}`);
}

const target = flags.target ? ["--target", String(flags.target)] : [];
// Shown only if the offline route fails too.
const failure = flags.offline
  ? ""
  : await compile(Deno.execPath(), entry, { args: ["--no-check", ...target] });
try {
  if (failure === null) {
    console.log(`Compiled ${output} with Deno ${Deno.version.deno}.`);
  } else {
    if (flags.target) {
      throw new Error("A binary for another machine needs Deno's own runtime download.");
    }
    if (!flags.offline) {
      console.error(`Deno ${Deno.version.deno} could not compile; trying the offline route.`);
    }
    await compileOffline();
    console.log(
      `Compiled ${output} with Deno ${OFFLINE_VERSION} from conda-forge, as its own runtime.`,
    );
  }
} catch (error) {
  console.error([failure, messageOf(error)].filter(Boolean).join("\n"));
  Deno.exit(1);
}
