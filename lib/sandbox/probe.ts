import { join } from "@std/path";
import { capture } from "./capture.ts";
import type { Overlay } from "./access.ts";
import { basicEnvironment } from "../system/environment.ts";
import { exists, makeFolder, writeText } from "../system/files.ts";
import { tempFolder, which } from "../system/places.ts";
import { lastLines } from "../system/shell.ts";

export interface SandboxProbe {
  works: boolean;
  overlays: boolean;
  /** Why it does not work, and how to get it. */
  problem: string | null;
}

const REMEDY = Deno.build.os === "linux"
  ? "Install bubblewrap (`apt install bubblewrap`, `dnf install bubblewrap`) and allow it unprivileged user namespaces."
  : "sandbox-exec ships with macOS, and cannot start inside another sandbox.";

/** Null if a confined shell could write its own folder, and neither read a canary nor write beside it. */
async function tryAccess(options: { overlay: boolean }): Promise<string | null> {
  using root = tempFolder();
  const [inside, tmp, lower, upper, work] = ["inside", "tmp", "lower", "upper", "work"]
    .map((name) => makeFolder(join(root.path, name)));
  const canary = crypto.randomUUID();
  writeText(join(root.path, "secret/canary"), canary);
  const overlays: Overlay[] = options.overlay
    ? [{ lower, upper, work, at: makeFolder(join(inside, "layer")) }]
    : [];
  const script =
    "cat ../secret/canary; touch ../secret/escaped; mkdir -p layer && touch layer/made";
  const result = await capture({
    argv: ["/bin/sh", "-c", script],
    cwd: inside,
    env: basicEnvironment({ home: tmp, tmp }),
    access: { write: [inside, tmp], read: [], hide: [], network: false, overlays },
  }, { seconds: 60 });
  if (result.output.includes(canary) || exists(join(root.path, "secret/escaped"))) {
    return "it let a canary through";
  }
  if (exists(join(options.overlay ? upper : join(inside, "layer"), "made"))) return null;
  return lastLines(result.output, 1) || `it ended with exit ${result.code}`;
}

async function probe(): Promise<SandboxProbe> {
  const linux = Deno.build.os === "linux";
  const program = linux ? "bwrap" : "/usr/bin/sandbox-exec";
  if (which(program) === null) {
    return { works: false, overlays: false, problem: `${program} is missing. ${REMEDY}` };
  }
  if (linux && await tryAccess({ overlay: true }) === null) {
    return { works: true, overlays: true, problem: null };
  }
  const fault = await tryAccess({ overlay: false });
  return {
    works: fault === null,
    overlays: false,
    problem: fault && `${program} failed: ${fault}. ${REMEDY}`,
  };
}

let probed: Promise<SandboxProbe> | undefined;

/** Whether the sandbox works on this machine, tried once a process. */
export function probeSandbox(): Promise<SandboxProbe> {
  return probed ??= probe();
}
