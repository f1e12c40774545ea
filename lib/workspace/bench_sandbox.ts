import { join } from "@std/path";
import type { Bench } from "../bench/bench.ts";
import { ownPath } from "../bench/embedded.ts";
import type { Settings } from "../bench/settings.ts";
import { probeSandbox } from "../sandbox/probe.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { BlockedError } from "../system/errors.ts";
import { realPath } from "../system/files.ts";
import { isGitUrl } from "../system/git.ts";
import { cachePath, homeFolder } from "../system/places.ts";
import { announce } from "../system/progress.ts";

/** This machine's sandbox, with what it must hide and show for one bench. */
export interface BenchSandbox extends Sandbox {
  overlays: boolean;
  /** What the worker must not see. */
  hide: string[];
  /** What the user's settings show besides the system's folders. */
  expose: string[];
  /** The parts of `hide` that deny rules name where there is no sandbox. */
  secrets: string[];
}

/** The repos on this machine that tasks were made from. They hold the finished changes. */
function localRepos(bench: Bench): string[] {
  return bench.taskNames.flatMap((name) => {
    try {
      const { git } = bench.task(name).repo;
      return git && !isGitUrl(git) ? [git] : [];
    } catch {
      // One broken task must not stop the runs of another.
      return [];
    }
  });
}

let warned = false;

function warnOnce(problem: string | null): void {
  if (warned) return;
  warned = true;
  announce(
    `warning: no sandbox: ${problem}\n` +
      "Only deny rules guard the oracle, and a worker can get round them.",
  );
}

/** The folders that the user's settings show in the sandbox. */
export function exposedBy({ expose }: Settings): string[] {
  return expose.map((path) => realPath(path.replace(/^~(?=\/|$)/, homeFolder())));
}

/** Where no sandbox works, warns and gives `none`, or refuses if the settings require one. */
export async function chooseSandbox(
  bench: Bench,
  options: { settings: Settings; out?: string },
): Promise<BenchSandbox> {
  const { settings, out = "." } = options;
  const { sandbox, works, overlays, problem } = await probeSandbox();
  if (!works && settings.requireSandbox) {
    throw new BlockedError(`the sandbox is required, but ${problem}`);
  }
  if (!works) warnOnce(problem);
  const repos = localRepos(bench);
  const answers = ["hidden", "reference", "tasks"].map((part) => join(bench.root, part));
  const otherRuns = ["runs", "work", "rehearsal", "ablate"].map((part) => join(out, part));
  return {
    ...sandbox,
    overlays,
    hide: [homeFolder(), cachePath(), bench.root, ownPath(), out, ...repos].map(realPath),
    expose: exposedBy(settings),
    secrets: [...answers, ...otherRuns, ...repos].map(realPath),
  };
}
