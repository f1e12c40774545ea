import { join } from "@std/path";
import { capture, type Captured } from "../sandbox/capture.ts";
import { basicEnvironment } from "../sandbox/environment.ts";
import type { Install } from "../sandbox/installer.ts";
import type { BenchSandbox } from "../sandbox/sandbox.ts";
import { makeFolder } from "../system/files.ts";
import { tempFolder } from "../system/places.ts";
import { lastLines } from "../system/shell.ts";

const LIMIT_SECONDS = 900;

export const NO_TELEMETRY = { DO_NOT_TRACK: "1", DISABLE_TELEMETRY: "1" };

/** How a pack's command failed, or null. */
export function describeFailure({ code, timedOut, output }: Captured): string | null {
  if (code === 0 && !timedOut) return null;
  return `${timedOut ? "did not end in time" : `ended with exit ${code}`}:\n${lastLines(output)}`;
}

/** Runs a pack's own code with a throwaway home, no network and none of the user's variables. */
export async function runOffline(
  { command, cwd, read = [], bins, env }: Omit<Install, "write">,
  sandbox: BenchSandbox,
): Promise<Captured> {
  using scratch = tempFolder();
  const [home, tmp] = ["home", "tmp"].map((name) => makeFolder(join(scratch.path, name)));
  return await capture({
    argv: ["/bin/sh", "-c", command],
    cwd,
    env: { ...basicEnvironment({ home, tmp, bins }), ...NO_TELEMETRY, ...env },
    sandbox,
    access: { write: [cwd, home, tmp], read, hide: sandbox.hide, network: false },
  }, { seconds: LIMIT_SECONDS });
}
