import { hashValue } from "../system/hash.ts";
import type { Conditions, Meta } from "./meta.ts";

/** What makes a run the same run. Its folder's name is only for people. */
export type Identity = Pick<Meta, "bench" | "task" | "arm" | "rep" | "tag">;

export function identityKey({ bench, task, arm, rep, tag }: Identity): string {
  return hashValue([bench, task, arm, rep, tag]);
}

/** A cell is all the reps of an arm on a task. They are pooled, so they must share conditions. */
export function cellKey({ bench, task, arm, tag }: Omit<Identity, "rep">): string {
  return JSON.stringify([bench, task, arm, tag]);
}

/** `[<task>-]<arm>-r<rep>[-<tag>]` */
export function runName(
  { task, arm, rep, tag }: Identity,
  options: { isDefaultTask: boolean },
): string {
  const parts = [options.isDefaultTask ? "" : task.toLowerCase(), arm, `r${rep}`, tag ?? ""];
  return parts.filter(Boolean).join("-").replace(/[^\p{L}\p{M}\p{N}@._+-]+/gu, "_");
}

function flatten(value: unknown, path: string): [string, string][] {
  if (value === null || typeof value !== "object") return [[path, JSON.stringify(value)]];
  return Object.entries(value).flatMap(([key, item]) =>
    flatten(item, path ? `${path}.${key}` : key)
  );
}

/** Such as `caps.max_turns was 12, is 8`. */
export function conditionDifferences(before: Conditions, now: Conditions): string[] {
  const was = new Map(flatten(before, ""));
  const is = new Map(flatten(now, ""));
  const keys = new Set([...was.keys(), ...is.keys()]);
  return [...keys]
    .filter((key) => was.get(key) !== is.get(key))
    .map((key) => `${key} was ${was.get(key) ?? "absent"}, is ${is.get(key) ?? "absent"}`);
}
