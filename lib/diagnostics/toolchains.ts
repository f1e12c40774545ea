import { join } from "@std/path";
import { capture } from "../sandbox/capture.ts";
import { probeSandbox } from "../sandbox/probe.ts";
import { TOOLCHAIN_PROGRAMS, type ToolchainProgram } from "../system/installations.ts";
import { tempFolder, which } from "../system/places.ts";
import { lastLines } from "../system/shell.ts";
import { bareWorkspace } from "../workspace/workspace.ts";
import type { Diagnosis } from "./diagnosis.ts";

const SECONDS = 30;

async function tryInSandbox({ name, printsVersion }: ToolchainProgram): Promise<Diagnosis> {
  using scratch = tempFolder();
  const { sandbox } = await probeSandbox();
  const { work, env, access } = bareWorkspace(join(scratch.path, "app"), {
    sandbox: { ...sandbox, hide: [], expose: [] },
    network: false,
  });
  const argv = ["/bin/sh", "-c", [name, ...printsVersion].join(" ")];
  const ran = await capture({ argv, cwd: work, env, sandbox, access }, { seconds: SECONDS });
  const said = lastLines(ran.output, 2).replaceAll("\n", " ");
  const found = { name: `${name} in the sandbox`, state: "ok", detail: said } as const;
  if (ran.code === 0) return found;
  const wayOut =
    "Put the folder of the real program first on PATH, or add what it reads to `expose`.";
  return { ...found, state: "warning", detail: `${which(name)} fails there: ${said}. ${wayOut}` };
}

/** Starts each toolchain on PATH as a check would: sandboxed, in a fresh home, with no network. */
export function tryToolchains(): Promise<Diagnosis[]> {
  return Promise.all(TOOLCHAIN_PROGRAMS.filter(({ name }) => which(name)).map(tryInSandbox));
}
