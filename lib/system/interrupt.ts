import { EXIT, FlowbenchError } from "./errors.ts";
import { announce } from "./progress.ts";

const controller = new AbortController();
let isListening = false;

/** Ctrl-C also ends the tools that we run, and their failure is then not worth reporting. */
export function wasInterrupted(): boolean {
  return controller.signal.aborted;
}

/**
 * Whether we run under `nohup`, as shown by a child that survives its own hang-up.
 * A SIGHUP listener would then take that protection from the tools that we run.
 */
function ignoresHangUp(): boolean {
  const child = new Deno.Command("/bin/sh", { args: ["-c", "kill -HUP $$"], clearEnv: true });
  return child.outputSync().success;
}

/** Wrappers such as npx and `deno task` pass a signal on, so one key press can arrive twice. */
const SAME_KEY_PRESS_MS = 1000;

/**
 * Aborts at Ctrl-C or SIGTERM, so that work can stop cleanly. A second one exits at once.
 * A hang-up only takes the terminal away, and the work goes on.
 */
export function interruptSignal(): AbortSignal {
  // A second listener would take the first key press for the second.
  if (isListening) return controller.signal;
  isListening = true;
  let firstAt = 0;
  const onSignal = (): void => {
    if (controller.signal.aborted) {
      if (Date.now() - firstAt > SAME_KEY_PRESS_MS) Deno.exit(EXIT.interrupted);
      return;
    }
    firstAt = Date.now();
    announce("Stopping, and keeping what is done. Press Ctrl-C again to end at once.");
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
