import { join } from "@std/path";
import type { Bench } from "../bench/bench.ts";
import { ownPath } from "../bench/embedded.ts";
import type { Settings } from "../bench/settings.ts";
import { BlockedError } from "../system/errors.ts";
import { realPath } from "../system/files.ts";
import { isGitUrl } from "../system/git.ts";
import { cachePath, homeFolder } from "../system/places.ts";
import { announce } from "../system/progress.ts";
import { probeSandbox } from "../sandbox/probe.ts";

export interface BenchSandbox {
  /** False where no sandbox works, and only deny rules guard the oracle. */
  enforces: boolean;
  overlays: boolean;
  /** What the worker must not see. */
  hide: string[];
  expose: string[];
  /** The parts of `hide` that deny rules name where there is no sandbox. */
  secrets: string[];
}

/** A task that does not load is no concern of a run of another. */
function localRepos(bench: Bench): string[] {
  return bench.taskNames.flatMap((name) => {
    try {
      const { git } = bench.task(name).repo;
      return git && !isGitUrl(git) ? [git] : [];
    } catch {
      return [];
    }
  });
}

let warned = false;

/** The sandbox if it works here. If not: a warning and deny rules, or a refusal if the settings require it. */
export async function chooseSandbox(
  bench: Bench,
  options: { settings: Settings; out?: string },
): Promise<BenchSandbox> {
  const { settings, out = "." } = options;
  const probe = await probeSandbox();
  if (!probe.works && settings.requireSandbox) {
    throw new BlockedError(`the sandbox is required, but ${probe.problem}`);
  }
  if (!probe.works && !warned) {
    warned = true;
    announce(
      `warning: no sandbox: ${probe.problem}\nOnly deny rules guard the oracle, and a worker can get round them.`,
    );
  }
  const repos = localRepos(bench);
  return {
    enforces: probe.works,
    overlays: probe.overlays,
    hide: [homeFolder(), cachePath(), bench.root, ownPath(), out, ...repos].map(realPath),
    expose: settings.expose.map((path) => realPath(path.replace(/^~(?=\/|$)/, homeFolder()))),
    secrets: [
      ...["hidden", "reference", "tasks"].map((part) => join(bench.root, part)),
      ...["runs", "work", "rehearsal"].map((part) => join(out, part)),
      ...repos,
    ].map(realPath),
  };
}
