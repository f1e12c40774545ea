import { join } from "@std/path";
import { StoredMilestone } from "../../lib/store/stored_milestone.ts";
import { writeJson, writeText } from "../../lib/system/files.ts";
import { type Context, type Figure, medians, peakMegabytes, timeOf } from "./measure.ts";
import { sampleJson } from "./sample.ts";

const CALLS_A_TURN = 50;
/** A real model streams a few tokens to a line. */
const FRAGMENTS_A_CALL = 200;
const MODEL = "claude-sonnet-5-5";

const PARSE_EACH_LINE = `import glob, json, sys
for path in glob.glob(sys.argv[1] + "/*.stream.jsonl"):
    for line in open(path): json.loads(line)`;

function callLines(id: string): string[] {
  const tail = {
    session_id: "8f1d6c1e-6f0b-4b5e-9a53-0c2b7d1e4a90",
    parent_tool_use_id: null,
    uuid: crypto.randomUUID(),
  };
  const event = (body: object): object => ({ type: "stream_event", event: body, ...tail });
  const message = {
    id,
    model: MODEL,
    usage: { input_tokens: 5, output_tokens: 1, cache_read_input_tokens: 30_000 },
  };
  const input = { file_path: "src/app.ts", content: "const a = 1;\n".repeat(FRAGMENTS_A_CALL) };
  const fragment = JSON.stringify(
    event({
      type: "content_block_delta",
      index: 0,
      delta: { type: "input_json_delta", partial_json: "const a = 1;\n" },
    }),
  );
  return [
    JSON.stringify(event({ type: "message_start", message })),
    ...Array(FRAGMENTS_A_CALL).fill(fragment),
    ...[
      {
        type: "assistant",
        message: {
          ...message,
          content: [{ type: "tool_use", id: `tool-${id}`, name: "Write", input }],
        },
        ...tail,
      },
      event({ type: "message_delta", usage: { output_tokens: 800 } }),
      {
        type: "user",
        message: {
          content: [{ type: "tool_result", tool_use_id: `tool-${id}`, content: input.content }],
        },
        ...tail,
      },
    ].map((line) => JSON.stringify(line)),
  ];
}

function writeRun(folder: string, megabytes: number): string {
  writeJson(join(folder, "meta.json"), sampleJson("meta.json"));
  for (let turn = 1, bytes = 0; bytes < megabytes * 1e6; turn++) {
    const calls = turn * CALLS_A_TURN;
    const usage = {
      inputTokens: 5 * calls,
      outputTokens: 800 * calls,
      cacheReadInputTokens: 30_000 * calls,
      costUSD: 0.01101 * calls,
    };
    const result = {
      type: "result",
      subtype: "success",
      session_id: "s",
      total_cost_usd: usage.costUSD,
      modelUsage: { [MODEL]: usage },
    };
    const lines = [
      ...Array.from({ length: CALLS_A_TURN }, (_, call) => callLines(`${turn}-${call}`)).flat(),
      JSON.stringify(result),
    ];
    const text = `${lines.join("\n")}\n`;
    const files = new StoredMilestone(folder).turnFiles(turn);
    writeText(files.stream, text);
    writeText(
      files.times,
      lines.map((_, line) => `${(line / 100).toFixed(3)}\n`).join(""),
    );
    writeText(
      files.request,
      JSON.stringify({
        ...sampleJson("turn-01.request.json"),
        turn,
        resume: turn > 1 ? "s" : null,
      }),
    );
    bytes += text.length;
  }
  return folder;
}

export async function reaccount({ binary, folder }: Context): Promise<Figure[]> {
  const [small, large] = [200, 2000].map((megabytes) =>
    writeRun(join(folder, "runs", `${megabytes}`), megabytes)
  );
  const [ours, theirs] = await medians(5, [
    timeOf([binary, "reaccount", small]),
    timeOf(["python3", "-c", PARSE_EACH_LINE, small]),
  ]);
  const peak = async (size: string, run: string): Promise<Figure> => {
    const megabytes = await peakMegabytes([binary, "reaccount", run]);
    return {
      work: `its peak memory at ${size}`,
      ours: megabytes,
      baseline: "the limit",
      theirs: 150,
      unit: "MB",
      goal: 1,
    };
  };
  return [
    {
      work: "reaccount on 200 MB",
      ours,
      baseline: "Python's json.loads on each line",
      theirs,
      goal: 1 / 3,
    },
    await peak("200 MB", small),
    await peak("2 GB", large),
  ];
}
