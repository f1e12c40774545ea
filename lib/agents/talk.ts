import { type Child, type Launch, launch, type Output } from "../sandbox/launch.ts";
import { startTimer, type Timer } from "../system/clock.ts";
import type { Channel, Meter } from "./agent.ts";

/** How long a CLI gets to save its session once its input has ended. Some never leave. */
const LEAVING_SECONDS = 2;

/** A stream that is written to by calls. Once it has ended, at either side, they do nothing. */
function pipe(): { stream: ReadableStream<string>; add(text: string): void; end(): void } {
  const { readable, writable } = new TransformStream<string, string>();
  const writer = writable.getWriter();
  return {
    stream: readable,
    add: (text) => void writer.write(text).catch(() => {}),
    end: () => void writer.close().catch(() => {}),
  };
}

/** Starts a CLI that answers on its stdout what `talk` sends, and ends it when that returns. */
export function talkWith(
  spec: Launch,
  { talk, meter, output }: { talk(channel: Channel): Promise<void>; meter: Meter; output: Output },
): Child {
  const [sent, printed] = [pipe(), pipe()];
  const stopper = new AbortController();
  let failure: { error: unknown } | undefined;
  let wasDismissed = false;
  let timer: Timer | undefined;
  const child = launch({ ...spec, stdin: sent.stream }, {
    stdout: (lines) => lines.forEach(printed.add),
    stderr: output.stderr,
  });
  const fail = (error: unknown): void => {
    failure ??= { error };
    child.kill();
  };
  const talked = talk({
    lines: printed.stream,
    send: (line) => sent.add(`${line}\n`),
    record(line): void {
      try {
        output.stdout([JSON.stringify(line)]);
      } catch (error) {
        // What cannot be stored, as on a full disk, must not go on being paid for.
        fail(error);
      }
    },
    signal: stopper.signal,
    kill: child.kill,
    meter,
  }).catch(fail).then(() => {
    sent.end();
    timer = startTimer(LEAVING_SECONDS, () => {
      wasDismissed = true;
      child.kill();
    });
  });

  async function finish(): Promise<number> {
    const code = await child.finished.finally(async () => {
      printed.end();
      stopper.abort();
      await talked;
      timer?.cancel();
    });
    if (failure) throw failure.error;
    return wasDismissed ? 0 : code;
  }

  return { ...child, finished: finish(), interrupt: () => stopper.abort() };
}
