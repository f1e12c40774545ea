import { dirname, join } from "@std/path";
import type { Container, FileMap, Task } from "../bench/task.ts";
import { type Mount, NO_ACCESS } from "../sandbox/access.ts";
import { capture, type Captured } from "../sandbox/capture.ts";
import type { Launch } from "../sandbox/launch.ts";
import type { BenchSandbox } from "../sandbox/sandbox.ts";
import { makeFolder } from "../system/files.ts";
import { readUserText } from "../system/user_text.ts";
import { gather } from "./gather.ts";
import { scriptSandbox } from "./script_sandbox.ts";
import { bareWorkspace } from "./workspace.ts";

/** Runs the script $0 with bash if there is one, and with the flags of its #! line, such as -e. */
const START_SCRIPT = [
  'read -r line < "$0"',
  "case $line in '#!'*'sh -'*) flags=-${line#*sh -} ;; *) flags= ;; esac",
  'if command -v bash >/dev/null; then exec bash $flags "$0"; else exec sh $flags "$0"; fi',
].join("; ");

/** The command that runs a task's verifier or solution script. */
export function scriptCommand(script: string): string[] {
  return ["/bin/sh", "-c", START_SCRIPT, script];
}

export interface MountedScript {
  /** Its path among the mounts. */
  script: string;
  work: string;
  mounts: Mount[];
  /** Folders to show under their own paths. */
  read: readonly string[];
  /** What to hide and show of this machine, if the script runs on its tools. */
  paths: Pick<BenchSandbox, "hide" | "expose">;
  seconds: number;
  signal?: AbortSignal;
}

export interface ScriptResult extends Captured {
  /** Null if the script ran on this machine's tools. */
  ranIn: { engine: string; image: string } | null;
}

/** Like `gather`, but scripts get the encoding and line endings that a shell can read. */
export function gatherScripts(files: FileMap, folder: string): string {
  const isScript = (path: string): boolean => /\.sh$/i.test(path);
  gather(Object.fromEntries(Object.entries(files).filter(([path]) => !isScript(path))), folder);
  for (const path of Object.keys(files).filter(isScript)) {
    makeFolder(dirname(join(folder, path)));
    Deno.writeTextFileSync(join(folder, path), readUserText(files[path]), { mode: 0o755 });
  }
  return folder;
}

/** Runs a task's script offline, with the work copy where the task's container has it. */
export async function runMounted(task: Task, script: MountedScript): Promise<ScriptResult> {
  const { image, workdir, env } = task.container as Container;
  const { work, read, paths } = script;
  const sandbox = await scriptSandbox(task);
  const mounts = [{ from: work, at: workdir, writable: true }, ...script.mounts];
  const program = { argv: scriptCommand(script.script), cwd: workdir, sandbox };
  if (image && sandbox.fetchImage) {
    const inImage: Launch = { ...program, env, access: { ...NO_ACCESS, read, mounts, image } };
    return { ...await capture(inImage, script), ranIn: { engine: sandbox.name, image } };
  }
  const workspace = bareWorkspace(work, {
    sandbox: { ...sandbox, hide: paths.hide, expose: paths.expose },
    network: false,
    read,
  });
  const onThisMachine: Launch = {
    ...program,
    env: { ...workspace.env, ...env, TMPDIR: workspace.tmp },
    access: { ...workspace.access, mounts },
  };
  return { ...await capture(onThisMachine, script), ranIn: null };
}
