import { join } from "@std/path";
import type { Settings } from "../bench/settings.ts";
import type { ToolchainProgram } from "../languages/language.ts";
import { allPrograms } from "../languages/registry.ts";
import { exposedBy } from "../run/plan/bench_sandbox.ts";
import { capture } from "../sandbox/capture.ts";
import { probeSandbox } from "../sandbox/probe.ts";
import { tempFolder, which } from "../system/places.ts";
import { lastLines } from "../system/shell.ts";
import { hiddenHome } from "../workspace/hidden_paths.ts";
import { bareWorkspace } from "../workspace/workspace.ts";
import type { Diagnosis } from "./diagnosis.ts";

const SECONDS = 30;
const WAY_OUT = "Put the real program's folder first on PATH, or add what it reads to `expose`.";

export function toolchainsOnPath(): ToolchainProgram[] {
  return allPrograms().filter(({ name }) => which(name));
}

/** Starts a program as a check would: sandboxed, in a fresh home, with no network. */
export async function tryInSandbox(
  { name, printsVersion }: ToolchainProgram,
  settings: Settings,
): Promise<Omit<Diagnosis, "name">> {
  using scratch = tempFolder();
  const { sandbox } = await probeSandbox();
  const { work, env, access } = bareWorkspace(join(scratch.path, "app"), {
    sandbox: { ...sandbox, hide: [hiddenHome()], expose: exposedBy(settings) },
    network: false,
  });
  const argv = ["/bin/sh", "-c", [name, ...printsVersion].join(" ")];
  const ran = await capture({ argv, cwd: work, env, sandbox, access }, { seconds: SECONDS });
  const said = lastLines(ran.output, 2).replaceAll("\n", " ");
  if (ran.code === 0) return { state: "ok", detail: said };
  return { state: "warning", detail: `${which(name)} fails there: ${said}. ${WAY_OUT}` };
}
