import type { ProxyProcess } from "./process.ts";

export interface ProxyHold extends AsyncDisposable {
  /** Starts it if need be, and again if it has died. */
  process(): Promise<ProxyProcess>;
}

let shared: ProxyProcess | undefined;
let holds = 0;

/** Every command takes a hold, so the proxy's code is loaded only here. */
async function runningProcess(): Promise<ProxyProcess> {
  if (shared?.fault === null) return shared;
  const [{ installProxy }, { ProxyProcess }] = await Promise.all([
    import("./install.ts"),
    import("./process.ts"),
  ]);
  const program = await installProxy();
  if (shared?.fault !== null) shared = new ProxyProcess(program);
  return shared;
}

/** The proxy's process lives on until the last hold is given up. */
export function holdProxy(): ProxyHold {
  holds++;
  return {
    process: runningProcess,
    async [Symbol.asyncDispose](): Promise<void> {
      holds--;
      if (holds > 0) return;
      const ending = shared;
      shared = undefined;
      await ending?.stop();
    },
  };
}
