import { managedLogins } from "../../agents/managed_settings.ts";
import { AGENTS } from "../../agents/registry.ts";
import { type Bench, isBuiltIn } from "../../bench/bench.ts";
import type { Settings } from "../../bench/settings.ts";
import { probeSandbox } from "../../sandbox/probe.ts";
import type { BenchSandbox } from "../../sandbox/sandbox.ts";
import { BlockedError } from "../../system/errors.ts";
import { isInside, realPath } from "../../system/files.ts";
import { cachePath, homeFolder, pathEntries } from "../../system/places.ts";
import { announce } from "../../system/progress.ts";
import { hiddenPaths, localRepos } from "../../workspace/hidden_paths.ts";

export interface SandboxRequest {
  settings: Settings;
  out?: string;
  /** The paths or URLs of repos that tasks are about to be made from. */
  repos?: readonly string[];
  /** What the command will run: by default anyone's code, or only what is in the bench, or none. */
  code?: "any" | "bench" | "none";
}

/** The folders that the user's settings show in the sandbox. */
export function exposedBy({ expose }: Settings): string[] {
  return expose.map((path) => realPath(path.replace(/^~(?=\/|$)/, homeFolder())));
}

/** A repo's activated .venv or node_modules/.bin is hidden inside, and must not run outside. */
function takeOffPath(repos: readonly string[]): void {
  const isOurs = (folder: string): boolean => isInside(realPath(folder), cachePath());
  const isInRepo = (folder: string): boolean =>
    repos.some((repo) => isInside(realPath(folder), repo) && !isInside(homeFolder(), repo));
  Deno.env.set("PATH", pathEntries().filter((it) => isOurs(it) || !isInRepo(it)).join(":"));
}

async function runsOnlyOurCode(bench: Bench, code: SandboxRequest["code"]): Promise<boolean> {
  return code === "none" || code === "bench" && await isBuiltIn(bench);
}

let announced = false;

/** Where no sandbox works it refuses, unless the user goes without or only our own code will run. */
export async function chooseSandbox(bench: Bench, request: SandboxRequest): Promise<BenchSandbox> {
  const { settings, out = ".", code } = request;
  const repos = await localRepos(bench, request.repos ?? []);
  takeOffPath(repos);
  const { sandbox, works, overlays, problem } = await probeSandbox();
  function allowOthersCode(): void {
    if (works || settings.requireSandbox === false) return;
    throw new BlockedError(
      `the sandbox is required, but ${problem}\n` +
        "Or give --no-sandbox, and let the code of the repo, its packs and the agent run with " +
        "your files and your network.",
    );
  }
  if (!works && (settings.requireSandbox || !await runsOnlyOurCode(bench, code))) allowOthersCode();
  if (!works && !announced && code !== "none") {
    announce(`warning: no sandbox: ${problem}\nYour files and the network are open to what runs.`);
    announced = true;
  }
  const logins = (await managedLogins(AGENTS)).map(({ path }) => path);
  return {
    ...sandbox,
    overlays,
    hide: hiddenPaths(bench, { out, repos, logins }),
    expose: exposedBy(settings),
    reach: { sealed: works && settings.network !== "open", hosts: settings.hosts ?? [] },
    allowOthersCode,
  };
}
