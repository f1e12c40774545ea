import { join } from "@std/path";
import type { Task } from "../../bench/task.ts";
import { NO_ACCESS } from "../../sandbox/access.ts";
import { capture } from "../../sandbox/capture.ts";
import { containersOf } from "../../sandbox/container.ts";
import { writeText } from "../../system/files.ts";
import { tempFolder } from "../../system/places.ts";
import { engineFor } from "./find_engine.ts";
import { wholeImage } from "./whole_container.ts";

const BUILT = "/.flowbench-built";
/** Our mounts may lie on the image's own device, and one of them holds this very search. */
const SEARCH =
  `find / -xdev -path "/.flowbench*" -prune -o -type f -newer ${BUILT} -exec grep -lsF -e "$1" {} +`;
const SEARCH_SECONDS = 600;

/** The files of the image `state` that hold `text`, and were written after the task's was built. */
export async function writtenMentions(
  text: string,
  { task, state }: { task: Task; state: string },
): Promise<string[]> {
  const { created } = await wholeImage(task);
  using scratch = tempFolder();
  const built = join(scratch.path, "built");
  writeText(built, "");
  Deno.utimeSync(built, created, created);
  const { stdout } = await capture({
    argv: ["/bin/sh", "-c", SEARCH, "sh", text],
    cwd: "/",
    env: {},
    sandbox: containersOf(await engineFor(task), { image: state, as: "root" }),
    access: { ...NO_ACCESS, mounts: [{ from: built, at: BUILT, writable: false }] },
  }, { seconds: SEARCH_SECONDS });
  return stdout.split("\n").filter(Boolean);
}
