import { resolve } from "@std/path";
import { packSurroundings, packWarnings } from "../lib/packs/pack.ts";
import { setupRequest } from "../lib/run/setup/packs.ts";
import { prepare } from "../lib/run/prepare.ts";
import { reviewSetup } from "../lib/run/setup/review.ts";
import { EXIT, UsageError } from "../lib/system/errors.ts";
import { exists, isFolder, makeFolder, namesIn, realPath, remove } from "../lib/system/files.ts";
import { type Args, type Command, FLAGS } from "../lib/ui/command.ts";
import { note, printResult } from "../lib/ui/print.ts";
import { campaignOf } from "./shared/open_campaign.ts";
import { RUN_FLAGS, SANDBOX_FLAGS, SHELL_FLAG } from "../lib/ui/run_flags.ts";
import { dependenciesFor } from "../lib/workspace/dependencies.ts";
import { placeDependencies } from "../lib/workspace/place_dependencies.ts";
import { hashValue } from "../lib/system/hash.ts";
import { cachePath } from "../lib/system/places.ts";

export const command: Command = {
  usage: "CONFIG DIR",
  details:
    "Makes the work copy that a run would start from, with its packs wired, and prints the base commit.",
  positionals: [2, 2],
  flags: {
    task: FLAGS.task,
    agent: RUN_FLAGS.agent,
    claude: RUN_FLAGS.claude,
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
    const request = await setupRequest(campaign, { config, task });
    const { agent, repo } = request;
    await reviewSetup(request, { bench: campaign.bench, passEnv: null });
    const dependencies = await dependenciesFor(task, repo, campaign.sandbox);
    const outside = cachePath("prepared", hashValue(work));
    remove(outside);
    const prepared = await prepare({ ...request, shell: campaign.shell }, {
      work: makeFolder(work),
      outside,
    });
    const { base, wired, packs } = prepared;
    if (dependencies) await placeDependencies(dependencies, { work, store: dependencies.store });
    for (const warning of packWarnings(packs)) note(`warning: ${warning}`);
    if (packs.some((pack) => pack.wiring === "plugin")) {
      note("A plugin loads from the command line: --json gives the arguments.");
    }
    const { env, ...programs } = packSurroundings(packs);
    const bins = [...programs.bins, ...prepared.bins];
    if (bins.length > 0) note(`The packs' programs must be on PATH: ${bins.join(":")}`);
    printResult(
      args,
      { folder: work, base, agent: agent.name, args: wired.args, path: bins, env },
      base,
    );
    return EXIT.done;
  },
};
