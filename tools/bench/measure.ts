import { lastLines } from "../../lib/system/shell.ts";

export interface Context {
  binary: string;
  /** An empty folder, removed afterwards. */
  folder: string;
}

export interface Figure {
  work: string;
  baseline: string;
  /** Medians, in seconds unless `unit` says otherwise. */
  ours: number;
  theirs: number;
  unit?: string;
  /** The highest `ours / theirs` that meets the goal. */
  goal: number;
}

export async function execute(
  argv: readonly string[],
  options: Pick<Deno.CommandOptions, "cwd" | "env" | "clearEnv"> = {},
): Promise<string> {
  const { success, stdout, stderr } = await new Deno.Command(argv[0], {
    args: argv.slice(1),
    ...options,
    stdin: "null",
  }).output();
  const [out, errors] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
  if (!success) throw new Error(`${argv.join(" ")} failed:\n${lastLines(out + errors)}`);
  return out;
}

export async function timed(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

/**
 * The median of each measurement.
 * They take turns, after one round to warm up, so that drift hits all alike.
 */
export async function medians(
  rounds: number,
  measurements: readonly (() => Promise<number>)[],
): Promise<number[]> {
  const samples = measurements.map((): number[] => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, measure] of measurements.entries()) samples[index].push(await measure());
  }
  return samples.map(([_warmUp, ...values]) =>
    values.sort((a, b) => a - b)[Math.floor(values.length / 2)]
  );
}

/** A measurement of one command's wall time. */
export function timeOf(...command: Parameters<typeof execute>): () => Promise<number> {
  return () => timed(() => execute(...command));
}

const PEAK_MEGABYTES = `import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (1e6 if sys.platform == "darwin" else 976.5625))`;

/** The most memory that a command, or any one process that it starts, holds at once. */
export async function peakMegabytes(argv: readonly string[]): Promise<number> {
  return Number(await execute(["python3", "-c", PEAK_MEGABYTES, ...argv]));
}
