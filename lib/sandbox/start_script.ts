import { basicEnvironment, machineVariables } from "../system/environment.ts";
import type { Program } from "./sandbox.ts";
import { shellQuote } from "../system/text.ts";

/** The image's own PATH takes the place of this machine's. */
function exportLine([name, value]: [string, string]): string {
  const ourPath = (): string => basicEnvironment({ home: "", tmp: "" }).PATH;
  const parts = name === "PATH" ? value.split(ourPath()) : [value];
  return `export ${name}=${parts.map(shellQuote).join('"$PATH"')}`;
}

/**
 * The shell script that is a container's first process. The variables are in it since they hold
 * credentials: as options, they would show in `ps` and be stored by the engine.
 */
export function startScript({ argv, cwd, env }: Program): string {
  const ofThisMachine = machineVariables();
  const variables = Object.entries(env)
    .filter(([name, value]) => /^[A-Za-z_]\w*$/.test(name) && ofThisMachine[name] !== value);
  return [
    `cd ${shellQuote(cwd)} || exit 126`,
    ...variables.map(exportLine),
    // Not `exec`: a first process gets no signal that it has no handler for, and must reap orphans.
    argv.map(shellQuote).join(" "),
    "exit $?",
    "",
  ].join("\n");
}
