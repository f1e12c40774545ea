import { join } from "@std/path";
import { ownPath } from "../../lib/bench/embedded.ts";
import { writeText } from "../../lib/system/files.ts";
import { type Context, execute, type Figure, medians, timeOf } from "./measure.ts";

export async function startUp({ binary, folder }: Context): Promise<Figure[]> {
  const [entry, empty] = [join(ownPath(), "dist", "empty.generated.js"), join(folder, "empty")];
  writeText(entry, "");
  await execute([Deno.execPath(), "task", "compile", "--entry", entry, "--output", empty], {
    cwd: ownPath(),
  });
  const flags = ["--version", "--help"];
  const [theirs, ...ours] = await medians(41, [
    timeOf([empty]),
    ...flags.map((flag) => timeOf([binary, flag])),
  ]);
  return flags.map((work, index) => ({
    work,
    ours: ours[index],
    baseline: "an empty binary",
    theirs,
    goal: 1.5,
  }));
}
