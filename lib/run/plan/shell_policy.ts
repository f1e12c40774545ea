import type { WireRequest } from "../../agents/agent.ts";
import type { Config } from "../../bench/config.ts";
import type { PackManifest } from "../../bench/pack_schema.ts";
import type { Settings } from "../../bench/settings.ts";
import type { Task } from "../../bench/task.ts";
import { probeSandbox } from "../../sandbox/probe.ts";
import type { BenchSandbox } from "../../sandbox/sandbox.ts";
import { BlockedError } from "../../system/errors.ts";

export type ShellMode = NonNullable<Settings["shell"]>;

/** The mode that was asked for. The default is open where the sandbox works, and listed elsewhere. */
export async function chooseShell(asked: Settings["shell"]): Promise<ShellMode> {
  const sandbox = await probeSandbox();
  if (asked === "open" && !sandbox.works) {
    throw new BlockedError(
      `an open shell needs the sandbox, but ${sandbox.problem}\nOr use --shell listed.`,
    );
  }
  return asked ?? (sandbox.works ? "open" : "listed");
}

/** Every task allows these; the task adds its own toolchain. */
const BASIC_COMMANDS = [
  "git status",
  "git diff",
  "git log",
  "git add",
  "git commit",
  "git checkout -b",
  "ls",
  "cat",
  "mkdir",
  "head",
  "tail",
  "grep",
  "wc",
  "gh",
];

/** With no sandbox, only these keep the worker from the oracle. They stop just the obvious ways. */
const DENIED_COMMANDS = ["*hidden*", "*reference/*", "*brief.md*", "*/runs/*", "*../*", "find"];

export interface ShellRequest {
  task: Task;
  config: Config;
  packs: readonly PackManifest[];
  sandbox: BenchSandbox;
  shell: ShellMode;
  /** More commands to allow. */
  allow?: readonly string[];
}

/** The commands that packs add to the allow-list. */
export function packCommands(packs: readonly PackManifest[], shell: ShellMode): string[] {
  return shell === "listed" ? packs.flatMap((pack) => pack.allow ?? []) : [];
}

/** What the worker may run, and what it may not. */
export function shellPolicy(request: ShellRequest): Pick<WireRequest, "shell" | "allow" | "deny"> {
  const { task, config, packs, sandbox, shell } = request;
  const disallowed = config.disallow ?? [];
  const allow = [
    ...BASIC_COMMANDS,
    ...task.allow,
    ...packCommands(packs, shell),
    ...config.allow ?? [],
    ...request.allow ?? [],
  ].filter((command) => !disallowed.includes(command));
  // A refusal also holds against a wider entry of the list, such as `git` for `git push`.
  if (sandbox.enforces) {
    return { shell, allow, deny: { folders: [], commands: disallowed } };
  }
  const guards = DENIED_COMMANDS.filter((pattern) => !config.dropDeny?.includes(pattern));
  const folders = sandbox.hide.filter(({ except }) => except === "files").map(({ path }) => path);
  return { shell, allow, deny: { folders, commands: [...disallowed, ...guards] } };
}
