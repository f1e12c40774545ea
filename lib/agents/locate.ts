import { join } from "@std/path";
import { capture, type Captured } from "../sandbox/capture.ts";
import { basicEnvironment } from "../sandbox/environment.ts";
import { none } from "../sandbox/none.ts";
import { programPaths } from "../sandbox/toolchains.ts";
import { BlockedError } from "../system/errors.ts";
import { exists, realPath } from "../system/files.ts";
import { hashValue, sha256 } from "../system/hash.ts";
import { npmTool } from "../system/npm_tool.ts";
import { tempFolder, which } from "../system/places.ts";
import { lastLines } from "../system/shell.ts";
import type { Distribution, Install } from "./agent.ts";

/** As npm packages name it. */
export const PLATFORM = `${Deno.build.os}-${Deno.build.arch === "aarch64" ? "arm64" : "x64"}`;

export function hashedVersion(files: readonly string[]): string {
  return hashValue(files.map((file) => sha256(Deno.readFileSync(file)))).slice(0, 12);
}

/** For a call that reaches no model. It gets a fresh home and no credential. */
export async function askCli(argv: readonly string[]): Promise<Captured> {
  using scratch = tempFolder();
  const env = basicEnvironment({ home: scratch.path, tmp: scratch.path });
  return await capture({ argv, cwd: scratch.path, env, sandbox: none }, { seconds: 120 });
}

export async function versionOf(executable: string): Promise<string> {
  const { code, stdout, output } = await askCli([executable, "--version"]);
  const version = /\d+\.\d+\.\d+[\w.-]*/.exec(stdout || output)?.[0];
  if (code === 0 && version) return version;
  throw new BlockedError(
    `\`${executable} --version\` gave no version. Install it anew.\n${lastLines(output)}`,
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

/** The executable given, else the one on PATH, else the pinned one from npm. */
export async function locate(distribution: Distribution, given?: string): Promise<Install> {
  const found = which(given ?? distribution.program);
  if (given !== undefined && found === null) {
    throw new BlockedError(
      `${given} is not an executable. Fix --${distribution.program}, or leave it out.`,
    );
  }
  // Resolved now, so that an updater that moves a link does not change a running campaign.
  const executable = realPath(found ?? await pinnedExecutable(distribution));
  return { executable, version: await versionOf(executable), paths: programPaths(executable) };
}
