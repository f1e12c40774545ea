import { canonicalModel, type Prices, ratesFor } from "../../bench/prices.ts";
import type { AgentEvent, InitEvent } from "../../store/agent_event.ts";

/**
 * Names each model that did the work of the one that the config pins: by the CLI's own notice, or
 * by the name on an answer in the main conversation. Names are compared only if both are known,
 * since an alias or a gateway's own name may well be the same model.
 */
export function otherModelFlags(
  events: readonly AgentEvent[],
  config: { model: string; prices: Prices },
): string[] {
  // The CLI may say what an alias such as `sonnet` stands for.
  const init = events.find((event): event is InitEvent => event.type === "init");
  const pinned = init?.model ?? config.model;
  const isKnown = (model: string): boolean => Boolean(ratesFor(config.prices, model));
  const isOther = (model: string): boolean =>
    isKnown(model) && isKnown(pinned) && canonicalModel(model) !== canonicalModel(pinned);
  const flag = (from: string, to: string): string =>
    `${canonicalModel(to)} answered in place of ${canonicalModel(from)}`;
  const flags = events.flatMap((event) => {
    if (event.type === "model_switch") return [flag(event.from, event.to)];
    // A summary of the context may be left to a smaller model.
    const isWork = event.type === "call" && event.thread === null && event.final && !event.compacts;
    return isWork && isOther(event.model) ? [flag(pinned, event.model)] : [];
  });
  return [...new Set(flags)];
}
