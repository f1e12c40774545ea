import { join } from "node:path";
import { ownPath } from "../../lib/bench/embedded.ts";
import { walk } from "../../lib/system/files.ts";

/** The two entry points and the source files in these folders, without tests. */
export function ownSources(folders) {
  const root = ownPath();
  const inFolders = folders.flatMap((folder) =>
    walk(join(root, folder)).map((path) => `${folder}/${path}`)
  );
  return ["main.ts", "validate.ts", ...inFolders]
    .filter((path) => path.endsWith(".ts") && !path.endsWith("_test.ts"))
    .map((path) => ({ path, text: Deno.readTextFileSync(join(root, path)) }));
}
