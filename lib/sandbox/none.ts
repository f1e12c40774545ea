import { isInOurTemp } from "../system/places.ts";
import { killStrays, signal } from "../system/processes.ts";
import type { Program, Sandbox, WrappedCommand } from "./sandbox.ts";

/** Runs its arguments beside a watcher, which kills their process group once flowbench has died. */
const WATCHDOG =
  '(trap "" INT; while kill -0 $PPID; do sleep 1; done; kill -9 0) </dev/null >/dev/null 2>&1 &' +
  ' exec "$@"';

/** An ordinary process that does not outlive flowbench, and leaves no children behind. */
export function watchedProcess({ argv, cwd, env }: Program): Required<WrappedCommand> {
  return {
    argv: ["/bin/sh", "-c", WATCHDOG, "sh", ...argv],
    cwd,
    env: { ...env, PWD: cwd },
    interrupt: (pid) => signal(-pid, "SIGINT"),
    cleanUp({ pid }): void {
      signal(-pid, "SIGKILL");
      // A key helper has the user's own TMPDIR, which all their other programs have too.
      if (env.TMPDIR && isInOurTemp(env.TMPDIR)) killStrays(env.TMPDIR);
    },
  };
}

/** For trusted programs, and for machines where no sandbox works. */
export const none: Sandbox = {
  name: "none",
  enforces: false,
  mounts: false,
  ownLoopback: false,
  probe: () => Promise.resolve({ problem: null, overlays: false }),
  wrap: watchedProcess,
};
