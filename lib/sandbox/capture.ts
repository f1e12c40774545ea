import { startTimer } from "../system/clock.ts";
import { BlockedError } from "../system/errors.ts";
import { OUTPUT_LIMIT, TextTail } from "../system/output_limit.ts";
import { lastLines } from "../system/shell.ts";
import { type Launch, launch } from "./launch.ts";
import { PreludeError } from "./prelude.ts";

export interface Captured {
  code: number;
  stdout: string;
  /** Both streams, in the order they came. */
  output: string;
  timedOut: boolean;
}

/** Enough for any test log; code that prints in a loop must not fill our memory. */
const LOG_CHARACTERS = 4_000_000;
/** More, since a test report may come on stdout, and is of use only whole. */
const STDOUT_CHARACTERS = 32_000_000;

function requireStarted({ sandbox, access, argv }: Launch, captured: Captured): void {
  if (!sandbox.failedToStart?.(captured)) return;
  const cause = lastLines(captured.output, 3);
  throw new BlockedError(`${sandbox.name} could not start ${access?.image ?? argv[0]}:\n${cause}`);
}

/** Runs untrusted code to its end, or kills it at the time limit or when `signal` aborts. */
export async function capture(
  spec: Launch,
  limit: { seconds: number; signal?: AbortSignal },
): Promise<Captured> {
  limit.signal?.throwIfAborted();
  const stdout = new TextTail(STDOUT_CHARACTERS);
  const output = new TextTail(LOG_CHARACTERS);
  const child = launch(spec, {
    stdout(lines): void {
      stdout.add(lines);
      output.add(lines);
    },
    stderr: (lines) => output.add(lines),
    afterPrelude(): void {
      timer.cancel();
      timer = killAfter(limit.seconds);
    },
  });
  let timedOut = false;
  const killAfter = (seconds: number): ReturnType<typeof startTimer> =>
    startTimer(seconds, () => {
      timedOut = true;
      child.kill();
    });
  // The time that services take to start is not the program's.
  const services = Object.values(spec.access?.services ?? {});
  const allowance = services.reduce((sum, service) => sum + service.timeoutSeconds + 5, 0);
  let timer = killAfter(limit.seconds + allowance);
  limit.signal?.addEventListener("abort", child.kill);
  try {
    const code = await child.finished;
    limit.signal?.throwIfAborted();
    if (child.overflowed()) output.add([`ended for printing more than ${OUTPUT_LIMIT}`]);
    const captured = { code, stdout: stdout.text, output: output.text, timedOut };
    requireStarted(spec, captured);
    const fault = child.preludeFault();
    if (fault !== null) throw new PreludeError(fault);
    return captured;
  } finally {
    timer.cancel();
    limit.signal?.removeEventListener("abort", child.kill);
  }
}
