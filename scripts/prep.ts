import { resolve } from "@std/path";
import { collisions, loadPacks, packSurroundings } from "../lib/packs/pack.ts";
import { armOf } from "../lib/campaign/arm.ts";
import { prepare } from "../lib/pipeline/prepare.ts";
import { reviewSetup } from "../lib/campaign/setup/review.ts";
import { EXIT, UsageError } from "../lib/system/errors.ts";
import { exists, isFolder, makeFolder, namesIn, realPath } from "../lib/system/files.ts";
import { type Args, type Command, FLAGS } from "../lib/ui/command.ts";
import { note, printResult } from "../lib/ui/print.ts";
import { campaignOf } from "./shared/open_campaign.ts";
import { RUN_FLAGS, SANDBOX_FLAGS, SHELL_FLAG } from "../lib/ui/run_flags.ts";
import { dependenciesFor } from "../lib/workspace/dependencies.ts";
import { placeDependencies } from "../lib/workspace/place_dependencies.ts";
import { taskRepo } from "../lib/workspace/task_repo.ts";

export const command: Command = {
  usage: "CONFIG DIR",
  details:
    "Makes the work copy that a run would start from, with its packs wired, and prints the base commit.",
  positionals: [2, 2],
  flags: {
    task: FLAGS.task,
    agent: RUN_FLAGS.agent,
    ...SHELL_FLAG,
    ...SANDBOX_FLAGS,
    bench: FLAGS.bench,
    json: FLAGS.json,
  },
  async run(args: Args): Promise<number> {
    const [name, typed] = args.positionals;
    const work = realPath(resolve(typed));
    if (exists(work) && (!isFolder(work) || namesIn(work).length > 0)) {
      throw new UsageError(
        `${typed} is not empty, and nothing is overwritten. Give a new or empty folder.`,
      );
    }
    const campaign = await campaignOf(args, "checks");
    const config = campaign.bench.config(name);
    const task = campaign.bench.task(args.values.task);
    const { agent } = armOf(config, campaign);
    const loaded = await loadPacks(campaign, { config, agent: agent.name });
    const repo = await taskRepo(task);
    const request = { task, config, packs: loaded, repo, agent, sandbox: campaign.sandbox };
    await reviewSetup(request, { bench: campaign.bench, passEnv: null });
    const dependencies = await dependenciesFor(task, repo, campaign.sandbox);
    const { base, wired, packs } = await prepare(
      { ...request, shell: campaign.shell },
      makeFolder(work),
    );
    if (dependencies) await placeDependencies(dependencies, { work, store: dependencies.store });
    for (const collision of collisions(packs)) note(`warning: ${collision}`);
    if (packs.some((pack) => pack.wiring === "plugin")) {
      note("A plugin loads from the command line: --json gives the arguments.");
    }
    const { bins, env } = packSurroundings(packs);
    if (bins.length > 0) note(`The packs' programs must be on PATH: ${bins.join(":")}`);
    printResult(
      args,
      { folder: work, base, agent: agent.name, args: wired.args, path: bins, env },
      base,
    );
    return EXIT.done;
  },
};
