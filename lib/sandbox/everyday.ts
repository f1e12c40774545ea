import { tempFolder } from "../system/places.ts";
import { lastLines } from "../system/shell.ts";
import { NO_ACCESS } from "./access.ts";
import { capture } from "./capture.ts";
import { basicEnvironment } from "./environment.ts";
import type { Sandbox } from "./sandbox.ts";
import USE_SOCKET from "./scripts/use_socket.cjs" with { type: "text" };

const TRIALS = {
  "mktemp": ["/bin/sh", "-c", 'folder=$(mktemp -d) && : >"$folder/file" && rm -r "$folder"'],
  "a Unix socket": ["node", "-e", USE_SOCKET],
};

/**
 * Tries what ordinary test runners do, in a sandbox with no network. One that forbids it would make
 * good work fail. Says what went wrong, or gives null.
 */
export async function everydayFault(sandbox: Sandbox): Promise<string | null> {
  using folder = tempFolder();
  const own = folder.path;
  for (const [what, argv] of Object.entries(TRIALS)) {
    const { code, output } = await capture({
      argv,
      cwd: own,
      env: basicEnvironment({ home: own, tmp: own }),
      sandbox,
      access: { ...NO_ACCESS, write: [own] },
    }, { seconds: 60 });
    if (code !== 0) return `${what} does not work inside (${lastLines(output, 1)})`;
  }
  return null;
}
