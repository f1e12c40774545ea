import { join } from "@std/path";
import { seededRandom } from "../../lib/stats/random.ts";
import { remove, writeJson, writeText } from "../../lib/system/files.ts";
import { writeStandInBench } from "./many_runs.ts";
import { type Context, execute, type Figure, timed } from "./measure.ts";

const TASKS = 20;
/** Of the median run. A real one waits a hundred times as long, for the same set-up and scoring. */
const WAIT_SECONDS = 8;
/** Of the logarithm of a wait. One run in six takes over 1.6 times the median. */
const SPREAD = 0.5;

/** It waits for as long as the prompt's word at this place says, and then solves the task. */
function worker(place: number): string[] {
  return [
    "sh",
    "-c",
    `words=$(head -1)
if [ "$FLOWBENCH_ROLE" = po ]; then echo '{"kind":"done"}'; echo '{"type":"usage","usd":0}'; exit; fi
sleep "$(echo "$words" | cut -d " " -f ${place})"
echo 42 > src/answer.txt
echo '{"type":"usage","usd":1}'`,
  ];
}

/** One decision whose workers mostly wait, on the lanes that it chooses and on two. */
export async function hours({ binary, folder }: Context): Promise<Figure[]> {
  const { bench } = await writeStandInBench(folder);
  const task = Deno.readTextFileSync(join(bench, "tasks/answer.jsonc"));
  remove(join(bench, "tasks"));
  const random = seededRandom(1);
  const normal = (): number =>
    Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
  const wait = (): string => (WAIT_SECONDS * Math.exp(SPREAD * normal())).toFixed(1);
  for (let number = 1; number <= TASKS; number++) {
    writeText(join(bench, `tasks/t${number}.jsonc`), task);
    writeText(join(bench, `tasks/t${number}.md`), `${wait()} ${wait()}\n`);
  }
  // A budget needs a model that has a price.
  writeJson(join(bench, "bench.jsonc"), {
    settings: { agent: "command", model: "claude-sonnet-5" },
  });
  writeJson(join(bench, "packs/configs.jsonc"), {
    configs: {
      today: { command: worker(1) },
      edited: { command: worker(2) },
    },
  });

  const decide = async (out: string, ...flags: string[]): Promise<[number, string, number]> => {
    const question = ["decide", "today", "edited", "--goal=no-worse", "--budget=300", "--seed=1"];
    let printed = "";
    const seconds = await timed(async () => {
      const argv = [binary, ...question, "--json", "--out", join(folder, out), ...flags];
      printed = await execute(argv, { cwd: bench });
    });
    const { decisions: [{ verdict, pairs }], scored } = JSON.parse(printed);
    return [seconds, `${verdict} at ${pairs} pairs`, scored];
  };
  const [ours, verdict, runs] = await decide("chosen");
  const [theirs, slowVerdict, slowRuns] = await decide("two", "--jobs=2");
  if (verdict !== slowVerdict) throw new Error(`${verdict}, but ${slowVerdict} on two lanes`);
  const work = `${verdict}, in ${runs} runs`;
  return [{ work, ours, baseline: `two lanes, ${slowRuns} runs`, theirs, goal: 0.25 }];
}
