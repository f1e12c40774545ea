import { join } from "@std/path";
import { writeText } from "../../lib/system/files.ts";
import { type Context, type Figure, medians, timeOf } from "./measure.ts";
import { SAMPLE_RUN, sampleJson } from "./sample.ts";

const COPIED = [
  "stages.json",
  "turns.jsonl",
  "post.diff",
  "suite.txt",
  "typecheck.txt",
  "hidden.txt",
];

/** Copies of the sample run, over 5 configs and 10 tasks, with varied outcomes and dollars. */
function writeRuns(out: string, count: number): string {
  const [meta, score] = [sampleJson("meta.json"), sampleJson("score.json")];
  const copied = COPIED.map((file) => [file, Deno.readTextFileSync(join(SAMPLE_RUN, file))]);
  for (let index = 0; index < count; index++) {
    const config = ["bare", "a", "b", "c", "d"][index % 5];
    const identity = {
      config,
      arm: config,
      task: `T${Math.floor(index / 5) % 10}`,
      rep: Math.floor(index / 50) + 1,
      rehearsal: false,
    };
    const outcome = { passed: index % 7 < 5, usd: 1 + index % 5 + (index % 13) / 10 };
    const files = [["meta.json", JSON.stringify({ ...meta, ...identity })], [
      "score.json",
      JSON.stringify({ ...score, ...identity, ...outcome }),
    ]];
    for (const [file, text] of [...files, ...copied]) {
      writeText(join(out, "runs", `run-${index}`, file), text);
    }
  }
  return out;
}

export async function analyze({ binary, folder }: Context): Promise<Figure[]> {
  const outs = [10_000, 1000].map((count) => writeRuns(join(folder, `${count}`), count));
  const [ours, theirs] = await medians(
    3,
    outs.map((out) => timeOf([binary, "analyze", "--out", out])),
  );
  return [{ work: "analyze on 10,000 runs", ours, baseline: "on 1,000", theirs, goal: 11 }];
}
