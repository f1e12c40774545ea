import { join } from "@std/path";
import { UsageError } from "../system/errors.ts";
import { exists, namesIn, readTextIfAny } from "../system/files.ts";
import { parseLine } from "../system/lines.ts";
import { poPath, turnPath } from "./evidence.ts";
import type { Meta } from "./meta.ts";
import { milestoneFolders } from "./run_folder.ts";

export function requireFile(path: string): void {
  if (exists(path)) return;
  throw new UsageError(
    `${path} is missing, so the run is left as it is. Restore that file, or move the run's folder out of runs/.`,
  );
}

/** A ledger made from what is left of the evidence would be too low, and look exact. */
export function requireWholeEvidence(run: string, meta: Meta): void {
  const folders = milestoneFolders(run, meta);
  const listed = (readTextIfAny(join(run, "turns.jsonl")) ?? "").split("\n").flatMap((line) =>
    parseLine(line) ?? []
  );
  const seen = folders.flatMap((folder) =>
    namesIn(folder).flatMap((name) => /^(?:turn|po)-(\d+)\./.exec(name)?.[1] ?? []).map((turn) =>
      [+turn, folder] as const
    )
  );
  const folderOf = new Map(seen);
  const last = Math.max(0, ...folderOf.keys(), ...listed.map(({ turn }) => turn));
  for (let turn = 1; turn <= last; turn++) {
    const folder = folderOf.get(turn) ?? run;
    requireFile(turnPath(folder, turn, "request.json"));
    if (exists(turnPath(folder, turn, "exit.json"))) {
      requireFile(turnPath(folder, turn, "stream.jsonl"));
    }
    if (listed.some((record) => record.turn === turn && record.po)) {
      requireFile(poPath(folder, turn));
    }
  }
}
