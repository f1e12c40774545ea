import { basename } from "@std/path";
import { z } from "zod";
import { checkSources } from "../source.ts";
import type { Task } from "../task.ts";
import {
  filesIn,
  foreignTask,
  lenient,
  refuseTypos,
  requireEntry,
  startingFiles,
} from "./common.ts";
import { readYamlSource } from "./data_files.ts";
import { findEntry } from "./folders.ts";
import { imageName } from "../image.ts";

const metaSchema = z.looseObject({
  verify_image: imageName.nullish(),
  max_turns: lenient(z.int().min(1)),
});

function readMetaFile(folder: string): z.infer<typeof metaSchema> {
  const path = findEntry(folder, "meta.yaml", "meta.yml");
  if (path === null) return { max_turns: undefined };
  const source = readYamlSource(path);
  const meta = checkSources([source], metaSchema);
  refuseTypos(source, { at: [], value: meta, known: Object.keys(metaSchema.shape) });
  return meta;
}

/** A folder with task.md, environment/, verify.sh, and perhaps oracle/ and meta.yaml. */
export function readVerifyTask(
  folder: string,
  { name, root }: { name: string; root: string },
): Task {
  const meta = readMetaFile(folder);
  const oracle = findEntry(folder, "oracle");
  return foreignTask({
    name,
    root,
    folder,
    title: "",
    prompt: requireEntry(folder, "task.md"),
    verifySeconds: undefined,
    solution: Object.keys(filesIn(oracle, [".gitkeep"])).length > 0 ? oracle : null,
    // There it is `claude -p --max-turns`, which counts model calls.
    caps: meta.max_turns ? { maxSteps: meta.max_turns } : {},
    shape: "verify",
    startingFiles: startingFiles(findEntry(folder, "environment")),
    container: { image: meta.verify_image ?? null, workdir: "/work", env: {} },
    verifier: {
      files: filesIn(folder, ["environment", "oracle", "task.md", "meta.yaml", "meta.yml"]),
      script: basename(requireEntry(folder, "verify.sh")),
      result: "exit",
    },
  });
}
