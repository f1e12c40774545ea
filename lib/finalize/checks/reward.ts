import { join } from "@std/path";
import { namesIn } from "../../system/files.ts";
import { parseLine } from "../../system/lines.ts";

export const REWARD_FOLDER = "logs/verifier";
const REWARD_FILES = ["reward.json", "reward.txt"];

/** `{"reward": 1}`, a bare number, or the lowest of several named rewards. */
function parseReward(text: string): number {
  const value = parseLine(text) ?? Number(text.trim() || NaN);
  const rewards = typeof value === "object"
    ? ("reward" in value ? [value.reward] : Object.values(value))
    : [value];
  return rewards.length > 0 && rewards.every((reward) => typeof reward === "number")
    ? Math.min(...rewards)
    : NaN;
}

/** Whether a script writes a 0 on failure and never stops early. Its exit code is then no guide. */
export function alwaysWritesReward(script: string): boolean {
  return /\b(echo|printf)\b.*\b0\b.*>/.test(script) &&
    !/^(#!.*|\s*set)\s+(-\w*e|-o errexit)|\bexit\s+[1-9]/m.test(script);
}

export interface VerifierRun {
  /** The text of its files. */
  sources: string;
  /** It failed, and may have stopped before it wrote its reward. */
  failed: boolean;
}

/**
 * The reward in a Harbor verifier's log folder; null if it left none.
 * The folder starts empty, but the verifier runs the worker's code, which can write there too.
 */
export function readReward(folder: string, verifier: VerifierRun): number | null {
  const named = REWARD_FILES.filter((file) => verifier.sources.includes(file));
  const present = Deno.lstatSync(folder).isDirectory ? namesIn(folder) : [];
  const rewards = (named.length > 0 ? named : REWARD_FILES).filter((file) => present.includes(file))
    .map((file) => {
      const info = Deno.lstatSync(join(folder, file));
      // A link or a read-only file would have kept the verifier from writing its own.
      const isOrdinary = info.isFile && ((info.mode ?? 0) & 0o600) === 0o600 && info.size < 1 << 20;
      return isOrdinary ? parseReward(Deno.readTextFileSync(join(folder, file))) : 0;
    });
  const lowest = Math.min(...rewards);
  return Number.isFinite(lowest) && !(verifier.failed && lowest >= 1) ? lowest : null;
}
