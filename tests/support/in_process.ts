import type { Bench } from "../../lib/bench/bench.ts";
import { layerSettings } from "../../lib/bench/settings.ts";
import { chooseSandbox } from "../../lib/run/plan/bench_sandbox.ts";

/** This machine's sandbox, if it has one. The tests run only their own code, so they need none. */
export function sandboxIfAny(bench: Bench) {
  const settings = layerSettings({ user: {}, bench: {}, typed: { requireSandbox: false } });
  return chooseSandbox(bench, { settings });
}
