import { flowbenchCommand, scratch } from "./flowbench.ts";
import { writeFiles } from "./tiny_bench.ts";

/** flowbench on a machine whose /etc has these files in `folder`. The real /etc is not touched. */
export function managing(files: Record<string, unknown>, folder = "claude-code"): string[] {
  const shown = [...Deno.readDirSync("/etc")].filter(({ name }) => name !== folder).flatMap(
    ({ name, isSymlink }) => {
      const path = `/etc/${name}`;
      return isSymlink ? ["--symlink", Deno.readLinkSync(path), path] : ["--ro-bind", path, path];
    },
  );
  const managed = ["--ro-bind", writeFiles(scratch(), files), `/etc/${folder}`];
  return [
    "bwrap",
    "--dev-bind",
    "/",
    "/",
    "--tmpfs",
    "/etc",
    ...shown,
    ...managed,
    ...flowbenchCommand(),
  ];
}
