import { resolve } from "@std/path";
import { newBench, writeSchemas } from "../lib/authoring/init/new_bench.ts";
import { isBench } from "../lib/bench/bench.ts";
import { EXIT, UsageError } from "../lib/system/errors.ts";
import { type Args, type Command, FLAGS } from "../lib/ui/command.ts";
import { printResult } from "../lib/ui/print.ts";

export const command: Command = {
  usage: "[DIR]",
  details:
    "Writes a bench with the config `bare`, a matrix and JSON Schemas for editors. DIR defaults to this folder.",
  positionals: [0, 1],
  flags: {
    example: { help: "write out the built-in bench, with its tasks and packs" },
    schemas: { help: "only write an existing bench's schemas/ again, after an upgrade" },
    json: FLAGS.json,
  },
  async run(args: Args): Promise<number> {
    const [folder = "."] = args.positionals;
    const { example = false, schemas } = args.switches;
    if (schemas && !isBench(folder)) {
      throw new UsageError(`${folder} is not a bench. Leave out --schemas to make one.`);
    }
    const files = schemas ? writeSchemas(folder) : await newBench(folder, { example });
    const next = example ? "flowbench task list" : "flowbench mine REPO";
    const wrote = `Wrote ${files.length} files in ${resolve(folder)}.`;
    const text = schemas ? wrote : `${wrote} Next, in that folder: ${next}`;
    printResult(args, { folder: resolve(folder), files }, text);
    return EXIT.done;
  },
};
