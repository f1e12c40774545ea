import type { Tally } from "../stats/pass_rate.ts";
import { dollars, duration } from "../system/text.ts";
import type { Tone } from "./document.ts";

/** Stands for a figure that was not measured. */
export const NONE = "–";

export function show(value: number | null | undefined, format: (value: number) => string): string {
  return value === null || value === undefined ? NONE : format(value);
}

export function money(usd: number | null | undefined): string {
  return show(usd, dollars);
}

export function time(seconds: number | null): string {
  if (seconds === null) return NONE;
  const isFewMinutes = seconds >= 90 && seconds < 600;
  return isFewMinutes ? `${(seconds / 60).toFixed(1)} min` : duration(seconds);
}

export function decimal(value: number): string {
  return `${Number(value.toFixed(2))}`.replace("-", "−");
}

export function tokenCount(tokens: number | null): string {
  if (tokens === null) return NONE;
  // From here on, thousands would round to "1000k".
  if (tokens >= 999_500) return `${(tokens / 1e6).toFixed(2)}M`;
  return tokens >= 10_000 ? `${Math.round(tokens / 1e3)}k` : tokens.toFixed(0);
}

export function armName({ config, label }: { config: string; label: string | null }): string {
  return label ? `${config} (${label})` : config;
}

export function stageName({ stage, who }: { stage: string; who: string }): string {
  const lacksMark = who === "subagent" && !stage.endsWith("[subagent]");
  return lacksMark ? `${stage} [subagent]` : stage;
}

export function toneOf({ passes, n }: Tally): Tone {
  if (passes === n) return "good";
  return passes === 0 ? "bad" : "mixed";
}
