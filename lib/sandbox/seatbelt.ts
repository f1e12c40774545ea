import { join } from "@std/path";
import { cachedFolder } from "../system/cache.ts";
import { hashValue } from "../system/hash.ts";
import { which } from "../system/places.ts";
import type { Access } from "./access.ts";
import { canaryFault } from "./canary.ts";
import { everydayFault } from "./everyday.ts";
import { watchedProcess } from "./none.ts";
import type { Probe, Program, Sandbox, WrappedCommand } from "./sandbox.ts";
import { seatbeltProfile } from "./seatbelt_profile.ts";

const EXECUTABLE = "/usr/bin/sandbox-exec";
const REMEDY = "sandbox-exec ships with macOS, and cannot start inside another sandbox.";

/**
 * With no template, macOS's `mktemp` ignores TMPDIR and writes to a folder that all runs share,
 * which the profile forbids. This one stands before it on PATH, and gives it a template.
 */
export const MKTEMP = `#!/bin/sh
real=/usr/bin/mktemp flags= prefix=tmp
case " $* " in *" --"*) exec $real "$@" ;; esac
while getopts :dqut: option; do
  case $option in
    t) prefix=$OPTARG ;;
    [dqu]) flags="$flags -$option" ;;
    *) exec $real "$@" ;;
  esac
done
[ $OPTIND -gt $# ] || exec $real "$@"
exec $real $flags "\${TMPDIR%/}/$prefix.XXXXXXXX"
`;

/** The folder that holds our `mktemp`. The probe makes it. */
let shims: string;

async function probe(): Promise<Probe> {
  if (which(EXECUTABLE) === null) {
    return { problem: `${EXECUTABLE} is missing. ${REMEDY}`, overlays: false };
  }
  shims = await cachedFolder(
    `tools/shims-${hashValue(MKTEMP).slice(0, 8)}`,
    (folder) => Deno.writeTextFile(join(folder, "mktemp"), MKTEMP, { mode: 0o755 }),
  );
  const fault = await canaryFault(seatbelt) ?? await everydayFault(seatbelt);
  return { problem: fault && `${EXECUTABLE} failed: ${fault}. ${REMEDY}`, overlays: false };
}

function wrap({ argv, cwd, env }: Program, access: Access): WrappedCommand {
  const profile = seatbeltProfile({ ...access, read: [...access.read, shims] });
  return watchedProcess({
    argv: [EXECUTABLE, "-p", profile, ...argv],
    cwd,
    env: { ...env, PATH: `${shims}:${env.PATH}` },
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
