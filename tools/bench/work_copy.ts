import { join } from "@std/path";
import { loadBench } from "../../lib/bench/bench.ts";
import { chooseSandbox } from "../../lib/run/plan/bench_sandbox.ts";
import { settingsFor } from "../../lib/run/plan/settings.ts";
import { capture } from "../../lib/sandbox/capture.ts";
import { makeFolder } from "../../lib/system/files.ts";
import { tempFolder } from "../../lib/system/places.ts";
import { checkOut } from "../../lib/workspace/checkout.ts";
import { taskRepo } from "../../lib/workspace/task_repo.ts";
import { taskWorkspace } from "../../lib/workspace/workspace.ts";
import { type Context, execute, type Figure, medians, timed } from "./measure.ts";

/** 500 MB in 1,000 packages of 25 files. */
function writeDependencies(root: string): void {
  const content = crypto.getRandomValues(new Uint8Array(20_000));
  for (let name = 0; name < 1000; name++) {
    const folder = makeFolder(join(root, "node_modules", `package-${name}`));
    for (let file = 0; file < 25; file++) Deno.writeFileSync(join(folder, `${file}.js`), content);
  }
}

/**
 * Ours is the checkout, its dependencies and a first command in the sandbox that reads one of them.
 */
export async function workCopy({ folder }: Context): Promise<Figure[]> {
  writeDependencies(folder);
  const bench = await loadBench();
  const task = bench.task();
  const [repo, sandbox] = [
    await taskRepo(task),
    await chooseSandbox(bench, settingsFor(bench)),
  ];
  const dependencies = {
    root: folder,
    folders: ["node_modules"],
    store: folder,
    located: [],
    withheld: [],
  };
  const inScratch = (work: (path: string) => Promise<unknown>) => async (): Promise<number> => {
    using scratch = tempFolder();
    return await timed(() => work(join(scratch.path, "copy")));
  };
  const [ours, theirs] = await medians(5, [
    inScratch(async (work) => {
      await checkOut(repo, work);
      const workspace = await taskWorkspace(work, { task, dependencies, sandbox, network: false });
      const argv = ["test", "-s", "node_modules/package-999/24.js"];
      if ((await capture({ ...workspace, cwd: work, argv }, { seconds: 60 })).code !== 0) {
        throw new Error("the dependencies are missing");
      }
    }),
    inScratch((work) => execute(["cp", "-R", folder, work])),
  ]);
  return [{
    work: "a work copy with 500 MB of dependencies",
    ours,
    baseline: "cp -R",
    theirs,
    goal: 0.1,
  }];
}
