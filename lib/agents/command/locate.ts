import { resolve } from "@std/path";
import { BlockedError, UsageError } from "../../system/errors.ts";
import { isInside, realPath, statOf } from "../../system/files.ts";
import { which } from "../../system/places.ts";
import { programPaths } from "../../sandbox/toolchains.ts";
import type { Install, OwnCommand } from "../agent.ts";
import { hashedVersion } from "../locate.ts";

/**
 * The config's own, else `--command PATH`.
 * A word that names a file of the bench is made absolute, and shown.
 */
export function locateCommand(given: string | undefined, own: OwnCommand | undefined): Install {
  if (given === undefined && own === undefined) {
    throw new UsageError(
      'the agent "command" has nothing to run. Give the config a "command", or pass --command PATH.',
    );
  }
  const { argv: [program, ...words], root } = own ?? { argv: [given as string], root: "." };
  const executable = which(program.includes("/") ? resolve(root, program) : program);
  if (executable === null) {
    throw new BlockedError(
      `${program} is not an executable. Fix the config's "command" or --command, or chmod +x it.`,
    );
  }
  const args = words.map((word) =>
    statOf(resolve(root, word))?.isFile ? realPath(resolve(root, word)) : word
  );
  const files = args.filter((word) => word.startsWith("/") && statOf(word)?.isFile);
  // An interpreter is part of the machine, as the task's toolchain is.
  // The agent is the script that it is given.
  const isInterpreter = files.length > 0 && !isInside(executable, resolve(root));
  const hashed = [...isInterpreter ? [] : [executable], ...files];
  const paths = [executable, ...files].flatMap(programPaths);
  return {
    executable: realPath(executable),
    args,
    paths,
    hashed,
    version: hashedVersion(hashed),
    tiedToFolder: true,
  };
}
