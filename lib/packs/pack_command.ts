import { join } from "@std/path";
import { capture, type Captured } from "../sandbox/capture.ts";
import type { Access } from "../sandbox/access.ts";
import { basicEnvironment, type Environment } from "../system/environment.ts";
import { makeFolder } from "../system/files.ts";
import { tempFolder } from "../system/places.ts";
import { probeSandbox } from "../sandbox/probe.ts";
import { lastLines } from "../system/shell.ts";

const LIMIT_SECONDS = 900;
const NO_TELEMETRY = { DO_NOT_TRACK: "1", DISABLE_TELEMETRY: "1" };

export interface PackCommand extends Access {
  cwd: string;
  bins: readonly string[];
  env: Environment;
}

function failureOf({ code, timedOut, output }: Captured): string | null {
  if (code === 0 && !timedOut) return null;
  const how = timedOut ? `did not end in ${LIMIT_SECONDS} s` : `ended with exit ${code}`;
  return `${how}:\n${lastLines(output)}`;
}

/**
 * Runs a pack's own code with a throwaway home and none of the user's variables.
 * Returns how it failed, or null.
 */
export async function runPackCommand(
  command: string,
  options: PackCommand,
): Promise<string | null> {
  const { cwd, bins, env, ...access } = options;
  using scratch = tempFolder();
  const [home, tmp] = ["home", "tmp"].map((name) => makeFolder(join(scratch.path, name)));
  const { sandbox } = await probeSandbox();
  return failureOf(
    await capture({
      argv: ["/bin/sh", "-c", command],
      cwd,
      env: { ...basicEnvironment({ home, tmp, bins }), ...NO_TELEMETRY, ...env },
      sandbox,
      access: { ...access, write: [...access.write, home, tmp] },
    }, { seconds: LIMIT_SECONDS }),
  );
}
