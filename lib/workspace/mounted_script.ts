import { dirname, join } from "@std/path";
import type { Container, Task } from "../bench/task.ts";
import { capture, type Captured } from "../sandbox/capture.ts";
import type { Access } from "../sandbox/access.ts";
import { BlockedError } from "../system/errors.ts";
import { makeFolder } from "../system/files.ts";
import { readUserText } from "../system/user_text.ts";
import { lastLines } from "../system/shell.ts";
import { gather } from "./gather.ts";
import type { BenchSandbox } from "./bench_sandbox.ts";
import { callEngine, type Engine, type ScriptRunner, scriptRunner } from "./script_runner.ts";
import { bareWorkspace } from "./workspace.ts";

export interface MountedScript {
  /** Its path among the mounts. */
  script: string;
  work: string;
  mounts: NonNullable<Access["mounts"]>;
  /** Folders to show under their own paths. */
  read: readonly string[];
  sandbox: Pick<BenchSandbox, "hide" | "expose">;
  seconds: number;
  signal?: AbortSignal;
}

/** Gathers a task's scripts and their files. A shell cannot read a script as Windows saves it. */
export function gatherScripts(files: Record<string, string>, folder: string): string {
  const isScript = (path: string): boolean => /\.sh$/i.test(path);
  gather(Object.fromEntries(Object.entries(files).filter(([path]) => !isScript(path))), folder);
  for (const path of Object.keys(files).filter(isScript)) {
    makeFolder(dirname(join(folder, path)));
    Deno.writeTextFileSync(join(folder, path), readUserText(files[path]), { mode: 0o755 });
  }
  return folder;
}

/** With bash where there is one, whichever shell the first line names, but with that line's flags, such as `-e`. */
const START =
  `read -r line < "$0"; case $line in '#!'*'sh -'*) flags=-\${line#*sh -} ;; *) flags= ;; esac; ` +
  'if command -v bash >/dev/null; then exec bash $flags "$0"; else exec sh $flags "$0"; fi';

async function inContainer(
  { kind, image, user }: Extract<ScriptRunner, { kind: Engine }>,
  run: MountedScript & { container: Container },
): Promise<Captured> {
  const name = `flowbench-${crypto.randomUUID()}`;
  const mounts = [
    ...run.mounts,
    ...run.read.map((path) => ({ from: path, at: path, writable: false })),
  ];
  const argv = [
    ...[
      kind,
      "run",
      "--rm",
      "--name",
      name,
      "--network",
      "none",
      "--security-opt",
      "label=disable",
    ],
    ...user ? ["--user", user, "--env", "HOME=/tmp"] : [],
    ...mounts.flatMap((
      { from, at, writable },
    ) => ["--volume", `${from}:${at}${writable ? "" : ":ro"}`]),
    ...Object.entries(run.container.env).flatMap(([key, value]) => ["--env", `${key}=${value}`]),
    ...[
      "--workdir",
      run.container.workdir,
      "--entrypoint",
      "/bin/sh",
      image,
      "-c",
      START,
      run.script,
    ],
  ];
  let result: Captured | undefined;
  try {
    result = await callEngine(argv, run);
  } finally {
    // Killing the client leaves the container running.
    if (!result || result.timedOut) {
      await callEngine([kind, "rm", "--force", name], { seconds: 60 });
    }
  }
  if (result.code !== 125 || !/^(docker|Error)\b/m.test(result.output)) return result;
  throw new BlockedError(`${kind} could not start ${image}:\n${lastLines(result.output, 3)}`);
}

/** Runs a task's script offline, with the work copy where the script expects it. */
export async function runMounted(
  task: Task,
  script: MountedScript,
): Promise<Captured & { runner: ScriptRunner }> {
  const container = task.container as Container;
  const runner = await scriptRunner(task);
  const mounts = [{ from: script.work, at: container.workdir, writable: true }, ...script.mounts];
  if (runner.kind !== "sandbox") {
    return { ...await inContainer(runner, { ...script, mounts, container }), runner };
  }
  const sandbox = { ...script.sandbox, enforces: true };
  const workspace = bareWorkspace(script.work, { sandbox, network: false, read: script.read });
  const launch = {
    argv: ["/bin/sh", "-c", START, script.script],
    cwd: container.workdir,
    env: { ...workspace.env, ...container.env, TMPDIR: workspace.tmp },
    access: { ...workspace.access as Access, mounts },
  };
  return { ...await capture(launch, script), runner };
}
