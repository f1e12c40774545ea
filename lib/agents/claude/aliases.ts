import { LIST_PRICES, ratesFor } from "../../bench/prices.ts";
import { userVariables } from "./user_settings.ts";

/** Each alias, to the family that a variable can point elsewhere. */
const FAMILIES = new Map([
  ["haiku", "HAIKU"],
  ["sonnet", "SONNET"],
  ["opus", "OPUS"],
  ["opusplan", "OPUS"],
  ["fable", "FABLE"],
  ["best", null],
  ["default", null],
]);

/**
 * The model that a name stands for; null for an alias that the CLI resolves and prices by itself.
 */
export function modelBehind(name: string): string | null {
  const family = FAMILIES.get(name.toLowerCase().replace(/\[.*\]$/, ""));
  if (family === undefined) return name;
  if (family === null) return null;
  const variable = `ANTHROPIC_DEFAULT_${family}_MODEL`;
  return userVariables([variable])[variable] ?? null;
}

/** Otherwise the CLI would count a budget down at a made-up price. */
export function isPricedByCli(name: string): boolean {
  const model = modelBehind(name);
  return model === null || ratesFor(LIST_PRICES, model) !== null;
}
