import { shellQuote } from "../system/text.ts";
import { basicEnvironment, machineVariables } from "./environment.ts";
import type { Program } from "./sandbox.ts";

/** The image's own PATH takes the place of this machine's. */
function exportLine([name, value]: [string, string]): string {
  const ourPath = (): string => basicEnvironment({ home: "", tmp: "" }).PATH;
  const parts = name === "PATH" ? value.split(ourPath()) : [value];
  return `export ${name}=${parts.map(shellQuote).join('"$PATH"')}`;
}

/** We, where the container's root is someone else, and the folders of ours that it writes to. */
export interface Owner {
  /** As `uid:gid`. */
  user: string;
  folders: readonly string[];
}

/** What lets a container's root and us work in the same folders. They lie in a private one. */
function shareWith({ user, folders }: Owner, { cwd, env }: Program): string[] {
  const homes = folders.filter((folder) => folder !== cwd && folder !== env.TMPDIR).map(shellQuote);
  if (homes.length === 0) return [];
  return [
    // The work copy is ours. Older versions of git go by SUDO_UID alone.
    "export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=safe.directory GIT_CONFIG_VALUE_0='*'",
    `export SUDO_UID=${parseInt(user)}`,
    // We took it back after the last turn, and a CLI refuses a temp folder that is not its own.
    'chown -hR 0:0 "$TMPDIR"',
    // We read a CLI's logs and renew its login while it works.
    `(while sleep 0.5; do chmod -R a+rwX ${homes.join(" ")}; done) </dev/null >/dev/null 2>&1 &`,
  ];
}

/**
 * The shell script that is a container's first process. The variables are in it since they hold
 * credentials: as options, they would show in `ps` and be stored by the engine.
 */
export function startScript(program: Program, owner: Owner | null): string {
  const { argv, cwd, env } = program;
  const ofThisMachine = machineVariables();
  const variables = Object.entries(env)
    .filter(([name, value]) => /^[A-Za-z_]\w*$/.test(name) && ofThisMachine[name] !== value);
  return [
    `cd ${shellQuote(cwd)} || exit 126`,
    ...variables.map(exportLine),
    ...owner ? shareWith(owner, program) : [],
    // Not `exec`: a first process gets no signal that it has no handler for, and must reap orphans.
    argv.map(shellQuote).join(" "),
    "exit $?",
    "",
  ].join("\n");
}
