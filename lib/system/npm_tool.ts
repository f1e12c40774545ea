import { join } from "@std/path";
import { cachedFolder } from "./cache.ts";
import { BlockedError } from "./errors.ts";
import { writeJson } from "./files.ts";
import { hashValue } from "./hash.ts";
import { announce } from "./progress.ts";
import { lastLines, runTool } from "./shell.ts";

export function npmToolKey(packages: Record<string, string>): string {
  const [name, version] = Object.entries(packages)[0];
  return `tools/${`${name}-${version}`.replace(/[^\w.]+/g, "-").replace(/^-/, "")}-${
    hashValue(packages).slice(0, 8)
  }`;
}

/**
 * Installs npm packages, given as name to version, into the cache, once and with no install scripts.
 * Returns the folder that holds their `node_modules`.
 */
export function npmTool(packages: Record<string, string>): Promise<string> {
  return cachedFolder(npmToolKey(packages), async (folder) => {
    const names = Object.entries(packages).map(([name, version]) => `${name}@${version}`).join(
      ", ",
    );
    announce(`Installing ${names} from npm into the cache (once)...`);
    writeJson(join(folder, "package.json"), { private: true, dependencies: packages });
    const flags = [
      "--ignore-scripts",
      "--no-audit",
      "--no-fund",
      "--prefer-offline",
      "--include=optional",
    ];
    const result = await runTool(
      ["npm", "install", "--global=false", "--prefix", folder, ...flags],
      { cwd: folder },
    );
    if (result.code !== 0) {
      throw new BlockedError(
        `npm could not install ${names}. Check the network and try again.\n${
          lastLines(result.stderr)
        }`,
      );
    }
  });
}
