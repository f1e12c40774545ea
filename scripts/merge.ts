import { resolve } from "@std/path";
import { mergeOutputs } from "../lib/campaign/merge/merge_outputs.ts";
import { agreeOn } from "../lib/campaign/merge/merge_records.ts";
import { copyHistory } from "../lib/store/history.ts";
import { OUT_FILES } from "../lib/store/out_folder.ts";
import { EXIT } from "../lib/system/errors.ts";
import { type Args, type Command, FLAGS, outFolder } from "../lib/ui/command.ts";
import { note, printResult } from "../lib/ui/print.ts";

export const command: Command = {
  usage: "DIR…",
  details:
    `Copies the runs of each DIR, the --out folder of a matrix, into this one. It is safe to repeat.
Runs that conflict, or were made under other conditions, are refused before anything is copied.`,
  positionals: [1, Infinity],
  flags: {
    out: { ...FLAGS.out, help: "the folder to merge into; default: this folder" },
    rehearse: { help: "merge each DIR/rehearsal/ into <out>/rehearsal/" },
    json: FLAGS.json,
  },
  async run(args: Args): Promise<number> {
    const out = outFolder(args);
    const sources = args.positionals.map((folder) =>
      outFolder({ ...args, values: { out: folder } })
    );
    // Without the registration, `analyze` would judge the merged runs by the default rule.
    const copyRegistration = agreeOn(
      OUT_FILES.registration,
      [args.values.out ?? ".", ...args.positionals].map((folder) => resolve(folder)),
    );
    const copyTerms = agreeOn(OUT_FILES.decisions, [out, ...sources]);
    const merged = await mergeOutputs(sources, out);
    for (const source of sources) await copyHistory(source, out);
    copyRegistration();
    copyTerms();
    for (const folder of merged.unfinished) {
      note(`warning: ${folder} has no score yet. Resume its matrix.`);
    }
    const { added, updated, unchanged } = merged;
    printResult(
      args,
      { ...merged, out },
      `Merged into ${out}: ${added} new, ${updated} updated, ${unchanged} unchanged.`,
    );
    return EXIT.done;
  },
};
