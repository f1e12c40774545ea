import { join } from "@std/path";
import { cachedFolder } from "../system/cache.ts";
import { hashValue } from "../system/hash.ts";
import { tempFolder, which } from "../system/places.ts";
import { lastLines, runTool } from "../system/shell.ts";
import { type Access, NO_ACCESS } from "./access.ts";
import { canaryFault } from "./canary.ts";
import { capture } from "./capture.ts";
import { basicEnvironment } from "./environment.ts";
import { watchedProcess } from "./none.ts";
import type { Probe, Program, Sandbox, WrappedCommand } from "./sandbox.ts";
import MKTEMP from "./scripts/mktemp.sh" with { type: "text" };
import USE_SOCKET from "./scripts/use_socket.cjs" with { type: "text" };
import { seatbeltProfile } from "./seatbelt_profile.ts";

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

const EXECUTABLE = "/usr/bin/sandbox-exec";
const REMEDY = "sandbox-exec ships with macOS, and cannot start inside another sandbox.";

/** The folder that holds our `mktemp`. The probe makes it. */
let shims: string;
/** Where git and python3 really are. Those in /usr/bin call xcrun, which writes to a shared cache. */
let developerPrograms: string[] = [];

/** From the output of `netstat -an -p tcp`, where an address ends in a dot and its port. */
export function listeningPorts(netstat: string): number[] {
  const ports = [...netstat.matchAll(/^tcp\S* +\d+ +\d+ +\S*\.(\d+) +\S+ +LISTEN/gm)];
  return [...new Set(ports.map(([, port]) => Number(port)))];
}

function takenPorts(): number[] {
  const netstat = new Deno.Command("/usr/sbin/netstat", { args: ["-an", "-p", "tcp"] });
  return listeningPorts(new TextDecoder().decode(netstat.outputSync().stdout));
}

async function probe(): Promise<Probe> {
  if (which(EXECUTABLE) === null) {
    return { problem: `${EXECUTABLE} is missing. ${REMEDY}`, overlays: false };
  }
  shims = await cachedFolder(
    `tools/shims-${hashValue(MKTEMP).slice(0, 8)}`,
    (folder) => Deno.writeTextFile(join(folder, "mktemp"), MKTEMP, { mode: 0o755 }),
  );
  const developer = await runTool(["/usr/bin/xcode-select", "-p"]);
  developerPrograms = developer.code === 0 ? [join(developer.stdout.trim(), "usr/bin")] : [];
  const fault = await canaryFault(seatbelt) ?? await everydayFault(seatbelt);
  return { problem: fault && `${EXECUTABLE} failed: ${fault}. ${REMEDY}`, overlays: false };
}

function wrap({ argv, cwd, env }: Program, access: Access): WrappedCommand {
  const profile = seatbeltProfile({ ...access, read: [...access.read, shims] }, takenPorts());
  const path = env.PATH.split(":")
    .flatMap((folder) => folder === "/usr/bin" ? [...developerPrograms, folder] : [folder]);
  return watchedProcess({
    argv: [EXECUTABLE, "-p", profile, ...argv],
    cwd,
    // With this file, a program can check a certificate without trustd.
    env: { SSL_CERT_FILE: "/etc/ssl/cert.pem", ...env, PATH: [shims, ...path].join(":") },
  });
}

/** The sandbox of macOS. It filters what an ordinary process may do. */
export const seatbelt: Sandbox = {
  name: "seatbelt",
  system: "darwin",
  enforces: true,
  mounts: false,
  ownLoopback: false,
  errorPrefix: "sandbox-exec: ",
  probe,
  wrap,
};
