import { join, resolve } from "@std/path";
import { capture, type Captured } from "../sandbox/capture.ts";
import { basicEnvironment } from "../sandbox/environment.ts";
import { nodeExecutable } from "../sandbox/installations.ts";
import { none } from "../sandbox/none.ts";
import { programPaths } from "../sandbox/toolchains.ts";
import type { Environment } from "../system/environment.ts";
import { BlockedError, UsageError } from "../system/errors.ts";
import { exists, isInside, realPath, statOf } from "../system/files.ts";
import { hashValue, sha256 } from "../system/hash.ts";
import { npmTool } from "../system/npm_tool.ts";
import { tempFolder, which } from "../system/places.ts";
import { lastLines } from "../system/shell.ts";
import type { Agent, Distribution, Install, OwnCommand } from "./agent.ts";

/** As npm packages name it. */
export const PLATFORM = `${Deno.build.os}-${Deno.build.arch === "aarch64" ? "arm64" : "x64"}`;

export function hashedVersion(files: readonly string[]): string {
  return hashValue(files.map((file) => sha256(Deno.readFileSync(file)))).slice(0, 12);
}

/** For a call that reaches no model. It gets a fresh home and no credential. */
export async function askCli(argv: readonly string[], more: Environment = {}): Promise<Captured> {
  using scratch = tempFolder();
  const env = { ...basicEnvironment({ home: scratch.path, tmp: scratch.path }), ...more };
  return await capture({ argv, cwd: scratch.path, env, sandbox: none }, { seconds: 120 });
}

export async function versionOf(executable: string, cli?: Distribution): Promise<string> {
  const { flag = "--version", env } = cli?.versionCall ?? {};
  const { code, stdout, output } = await askCli([executable, flag], env);
  const version = /\d+\.\d+\.\d+([\w.-]*\w)?/.exec(stdout || output)?.[0];
  if (code === 0 && version) return version;
  throw new BlockedError(
    `\`${executable} ${flag}\` gave no version. Install it anew.\n${lastLines(output)}`,
  );
}

export async function pinnedExecutable({ program, npm, binaries }: Distribution): Promise<string> {
  const modules = join(await npmTool(npm), "node_modules");
  const found = binaries.map((binary) => join(modules, binary)).find(exists);
  if (found) return found;
  throw new BlockedError(
    `npm has no ${program} for ${Deno.build.target}. Install it yourself, and put it on PATH.`,
  );
}

/** Another version than the one that we pin. */
export function executableAt(distribution: Distribution, version: string): Promise<string> {
  const [name] = Object.keys(distribution.npm);
  return pinnedExecutable({ ...distribution, npm: { [name]: version } });
}

export function runsOwnCommand({ distribution }: Agent): boolean {
  return distribution === undefined;
}

/** A script would find the task's Node.js on PATH, which may be too old for it, or none. */
export function withNode(install: Install): Install {
  if (!/\.[cm]?js$/.test(install.executable)) return install;
  const runtime = realPath(nodeExecutable());
  return { ...install, runtime, paths: [...install.paths, ...programPaths(runtime)] };
}

export function commandLine({ runtime, executable, args = [] }: Install): string[] {
  return [...runtime ? [runtime] : [], executable, ...args];
}

/** A word that names a file of the bench is made absolute, and shown. */
export function locateCommand({ argv: [program, ...words], root }: OwnCommand): Install {
  const executable = which(program.includes("/") ? resolve(root, program) : program);
  if (executable === null) {
    throw new BlockedError(
      `${program} is not an executable. Fix the config's "command" or its flag, or chmod +x it.`,
    );
  }
  const args = words.map((word) =>
    statOf(resolve(root, word))?.isFile ? realPath(resolve(root, word)) : word
  );
  const files = args.filter((word) => word.startsWith("/") && statOf(word)?.isFile);
  // An interpreter is part of the machine, as the task's toolchain is.
  // The agent is the script that it is given.
  const isInterpreter = files.length > 0 && !isInside(executable, resolve(root));
  const hashed = [...isInterpreter ? [] : [executable], ...files];
  const paths = [executable, ...files].flatMap(programPaths);
  return {
    executable: realPath(executable),
    args,
    paths,
    hashed,
    version: hashedVersion(hashed),
    tiedToFolder: true,
  };
}

async function locateCli(distribution: Distribution, given?: string): Promise<Install> {
  const found = which(given ?? distribution.program);
  if (given !== undefined && found === null) {
    throw new BlockedError(
      `${given} is not an executable. Fix --${distribution.program}, or leave it out.`,
    );
  }
  // Resolved now, so that an updater that moves a link does not change a running campaign.
  const executable = realPath(found ?? await pinnedExecutable(distribution));
  const install = {
    executable,
    version: await versionOf(executable, distribution),
    paths: programPaths(executable),
  };
  return await distribution.complete?.(install) ?? install;
}

/** The config's own command, else the executable given, else the one on PATH, else the pinned one. */
export async function locate(agent: Agent, given?: string, own?: OwnCommand): Promise<Install> {
  const { name, distribution } = agent;
  if (distribution) return await locateCli(distribution, given);
  if (own) return locateCommand(own);
  if (given) return locateCommand({ argv: [given], root: "." });
  throw new UsageError(
    `the agent "${name}" has nothing to run. Give the config a "command", or pass --${name} PATH.`,
  );
}
