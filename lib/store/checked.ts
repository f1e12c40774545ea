// How far each task has been checked. An edit to what a check rested on undoes that check.
import { dirname, join } from "@std/path";
import { z } from "zod";
import type { Task } from "../bench/task.ts";
import {
  isFolder,
  jsonText,
  makeFolder,
  readTextIfAny,
  writeJson,
  writeText,
} from "../system/files.ts";
import { hashValue } from "../system/hash.ts";
import { parseLine } from "../system/lines.ts";
import { withFolderLock } from "../system/lock.ts";
import { cachePath } from "../system/places.ts";

const outcomeSchema = z.object({ ok: z.boolean(), of: z.string() }).optional();
const recordSchema = z.object({ oracle: outcomeSchema, solve: outcomeSchema });

type CheckRecord = z.infer<typeof recordSchema>;
type Check = keyof CheckRecord;

export type CheckLevel = "no" | "failed" | "oracle" | "unsolved" | "solved";

function recordPath({ root, name }: Task): string {
  return join(root, "checked", `${name}.json`);
}

/** A record that cannot be read proves nothing. */
function readRecord(task: Task): CheckRecord {
  return recordSchema.safeParse(parseLine(readTextIfAny(recordPath(task)) ?? "")).data ?? {};
}

/** A hash of what the check rests on. */
function basisOf(task: Task, check: Check | "guards"): string {
  const { prompt, brief, oracle, task: conditions } = task.hashes;
  const shared = [task.repo.commit ?? null, oracle, conditions];
  if (check === "solve") return hashValue([shared, prompt, brief]);
  const references = task.milestones.map(({ reference }) =>
    reference && !isFolder(reference) ? readTextIfAny(reference) : null
  );
  return hashValue([shared, references, ...check === "oracle" ? [task.solutions] : []]);
}

export function recordCheck(task: Task, check: Check, ok: boolean): void {
  const path = recordPath(task);
  makeFolder(dirname(path));
  writeJson(path, { ...readRecord(task), [check]: { ok, of: basisOf(task, check) } });
}

export function checkLevel(task: Task): CheckLevel {
  const record = readRecord(task);
  const outcome = (check: Check): boolean | undefined =>
    record[check]?.of === basisOf(task, check) ? record[check].ok : undefined;
  if (outcome("oracle") === undefined) return "no";
  if (!outcome("oracle")) return "failed";
  if (outcome("solve") === undefined) return "oracle";
  return outcome("solve") ? "solved" : "unsolved";
}

const foundSchema = z.object({
  /** Null if the task's own tests do not pass within the whole suite. */
  guards: z.array(z.string()).nullable(),
  /** How long the whole suite took. */
  seconds: z.number(),
  /** Null if the suite is not green on both sides. */
  min_tests: z.int().nullable(),
  typechecks: z.boolean(),
});

export type FoundGuards = z.infer<typeof foundSchema>;

/** What the first use of a task with `findGuards` found. It is kept, so all runs are scored alike. */
export function foundGuards(task: Task, find: () => Promise<FoundGuards>): Promise<FoundGuards> {
  const of = basisOf(task, "guards");
  const inBench = join(task.root, "checked", "guards", `${task.name}.json`);
  const inCache = cachePath("guards", `${of}.json`);
  return withFolderLock(`guards-${of}`, task.root, async () => {
    const stored = [inBench, inCache].map((path) => parseLine(readTextIfAny(path) ?? ""))
      .find((record) => record?.of === of);
    const kept = foundSchema.safeParse(stored).data;
    if (kept) return kept;
    const found = await find();
    try {
      writeText(inBench, jsonText({ of, ...found }));
    } catch {
      // A team's bench may be read-only, and a run that is paid for must still be scored.
      writeText(inCache, jsonText({ of, ...found }));
    }
    return found;
  });
}
