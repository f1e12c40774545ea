import { join } from "@std/path";
import { cachedFolder } from "./cache.ts";
import { BlockedError } from "./errors.ts";
import { writeJson } from "./files.ts";
import { hashValue } from "./hash.ts";
import { announce } from "./progress.ts";
import { lastLines, trustedShell } from "./shell.ts";

const INSTALL_FLAGS = [
  "--ignore-scripts",
  "--no-audit",
  "--no-fund",
  "--include=optional",
];

/**
 * For npm outside the sandbox. Whatever `--ignore-scripts` says, it builds a package from git, as
 * that package's own .npmrc tells it to.
 */
export const NO_SCRIPTS = { npm_config_script_shell: "true", npm_config_git: "git" };

export const ESBUILD = { esbuild: "0.28.2" };

/** Where in the cache `npmTool` puts these packages. */
export function npmToolKey(packages: Record<string, string>): string {
  const [name, version] = Object.entries(packages)[0];
  const label = `${name}-${version}`.replace(/[^\w.]+/g, "-").replace(/^-/, "");
  return `tools/${label}-${hashValue(packages).slice(0, 8)}`;
}

/**
 * Installs npm packages into the cache, once and with no install scripts.
 * Takes each name with its version, and returns the folder that holds their `node_modules`.
 * `finish` may work on that folder before anything else uses it.
 */
export function npmTool(
  packages: Record<string, string>,
  finish?: (folder: string) => Promise<void>,
): Promise<string> {
  return cachedFolder(npmToolKey(packages), async (folder) => {
    const specs = Object.entries(packages).map(([name, version]) => `${name}@${version}`);
    const names = specs.join(", ");
    const advice = `npm could not install ${names}. Check the network and try again.`;
    const $ = trustedShell({
      cwd: folder,
      env: NO_SCRIPTS,
      failure: (stderr) => new BlockedError(`${advice}\n${lastLines(stderr)}`),
    });
    announce(`Installing ${names} from npm into the cache (once)...`);
    writeJson(join(folder, "package.json"), { private: true, dependencies: packages });
    await $`npm install --global=false --prefix ${folder} ${INSTALL_FLAGS}`;
    await finish?.(folder);
  });
}
