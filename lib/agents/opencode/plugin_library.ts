import { join } from "@std/path";
import { exists, makeFolder, writeJson } from "../../system/files.ts";

/**
 * At each start OpenCode tries to install its plugin library in every config folder whose lock file
 * lacks it.
 */
export function skipPluginLibrary(folder: string): void {
  if (exists(join(folder, "package.json"))) return;
  makeFolder(join(folder, "node_modules"));
  writeJson(join(folder, "package-lock.json"), {
    packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } },
  });
}
