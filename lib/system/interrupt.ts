import { EXIT, FlowbenchError } from "./errors.ts";
import { announce } from "./progress.ts";

const controller = new AbortController();

/** Ctrl-C also ends the tools that we run, and their failure is then not worth reporting. */
export function wasInterrupted(): boolean {
  return controller.signal.aborted;
}

/** Under `nohup` the tools that we run ignore a hang-up too, unless we listen for it. A child tells which holds. */
function ignoresHangUp(): boolean {
  return new Deno.Command("/bin/sh", { args: ["-c", "kill -HUP $$"], clearEnv: true }).outputSync()
    .success;
}

/**
 * Aborts at Ctrl-C or SIGTERM, so that work can stop cleanly. A second one ends the process at once.
 * A hang-up only takes the terminal away, and the work goes on.
 */
export function interruptSignal(): AbortSignal {
  let firstAt = 0;
  const onSignal = (): void => {
    // Wrappers such as npx and `deno task` pass the terminal's signal on, so one key press can come twice.
    if (controller.signal.aborted && Date.now() - firstAt > 1000) Deno.exit(EXIT.interrupted);
    if (controller.signal.aborted) return;
    firstAt = Date.now();
    announce("Stopping, and keeping what was spent. Press Ctrl-C again to end at once.");
    controller.abort(new FlowbenchError("interrupted", EXIT.interrupted));
  };
  for (const name of ["SIGINT", "SIGTERM"] as const) Deno.addSignalListener(name, onSignal);
  if (!ignoresHangUp()) Deno.addSignalListener("SIGHUP", () => {});
  return controller.signal;
}

/** Ends early, with no error, when `signal` aborts. */
export function sleep(seconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, signal?.aborted ? 0 : seconds * 1000);
    signal?.addEventListener("abort", wake);
  });
}
