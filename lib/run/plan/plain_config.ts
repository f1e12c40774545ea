import type { Bench } from "../../bench/bench.ts";
import { completeConfig, type Config } from "../../bench/config.ts";

/** The user's agent alone, for work that is no part of a comparison. It is `bare`'s, if any. */
export function plainConfig(bench: Bench, name: string): Config {
  const bare = bench.configs.find((config) => config.name === "bare");
  const { agent, command, model, effort } = bare ?? {};
  return completeConfig(name, { agent, command, model, effort }, bench.root);
}
