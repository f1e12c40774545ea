// What the proposer wrote, as candidates. One that is unfit is dropped before it costs a run.

import { dirname, join, relative } from "@std/path";
import { splitFrontMatter, textOf } from "../../packs/front_matter.ts";
import { ownFiles } from "../../packs/own_files.ts";
import { entryPoints, makesItsParts } from "../../packs/pack.ts";
import { leftOutPaths } from "../../packs/slim.ts";
import { planRun, type RunSpec } from "../../run/plan/plan_run.ts";
import type { Candidate } from "../../store/search.ts";
import { UsageError } from "../../system/errors.ts";
import { isInside, makeFolder, realPath, writeText } from "../../system/files.ts";
import { tryGit } from "../../system/git/git.ts";
import { tempFolder } from "../../system/places.ts";
import { announce } from "../../system/progress.ts";
import { readUserText } from "../../system/user_text.ts";
import { listed } from "../../system/wording.ts";
import { answerInTexts, GivenText } from "../../workspace/answers_in_text.ts";
import { slug } from "../ablate/cuts.ts";
import { firstRequestBytes } from "../ablate/standing_bytes.ts";
import { candidateConfig, INSTRUCTIONS, withConfigs } from "./candidates.ts";
import type { Study } from "./search.ts";

export const MOST_EDITS = 4;
export const MOST_ADDED_LINES = 60;
export const REASON_FILE = "reason.txt";

/** By `instructions.md` or `packs/PACK/PATH`. */
export type Texts = Record<string, string>;

export interface Edit {
  name: string;
  reason: string;
  files: Texts;
}

/** The Markdown that a config brings. Its scripts and hooks are not the proposer's to change. */
export function configTexts({ config, packs }: RunSpec): Texts {
  const ofPacks = packs.filter((pack) => !makesItsParts(pack)).flatMap((pack) => {
    const { name, folder, setupFiles } = pack;
    const paths = [
      ...Object.values(ownFiles(pack, folder)).flat(),
      ...setupFiles.flatMap(({ from }) => from ?? []),
    ];
    const leftOut = leftOutPaths(pack, config.without ?? []);
    return paths.map((path) => join(folder, path))
      .filter((file) => file.endsWith(".md") && isInside(realPath(file), realPath(folder)))
      .filter((file) => !leftOut.some((part) => isInside(file, part)))
      .map((file) => [join("packs", name, relative(folder, file)), readUserText(file)]);
  });
  return { [INSTRUCTIONS]: config.instructions ?? "", ...Object.fromEntries(ofPacks) };
}

export async function diffOf(before: Texts, after: Texts): Promise<string> {
  using scratch = tempFolder();
  for (const [path, text] of Object.entries(after)) {
    if (before[path]) writeText(join(scratch.path, "a", path), before[path]);
    writeText(join(scratch.path, "b", path), text);
  }
  for (const side of ["a", "b"]) makeFolder(join(scratch.path, side));
  return (await tryGit(scratch.path, ["diff", "--no-index", "--no-prefix", "a", "b"])).stdout;
}

function addedLines(diff: string): string[] {
  return diff.split("\n").filter((line) => /^\+(?!\+\+ b\/)/.test(line)).map((line) =>
    line.slice(1)
  );
}

/** A new page may lie beside one that the pack has. */
function formFault({ files = {}, reason, diff = "" }: Candidate, before: Texts): string | false {
  const folders = Object.keys(before).filter((path) => path !== INSTRUCTIONS).map(dirname);
  const foreign = Object.keys(files)
    .find((path) =>
      !Object.hasOwn(before, path) && !(path.endsWith(".md") && folders.includes(dirname(path)))
    );
  if (foreign) return `it changes ${foreign}, which is no text of the config`;
  if (diff === "") return "it changes nothing";
  if (!reason) return "it gives no reason";
  return addedLines(diff).length > MOST_ADDED_LINES && `it adds over ${MOST_ADDED_LINES} lines`;
}

/** Its words were written with this repo in view, so one name from an answer is no coincidence. */
async function answerFault(
  { diff = "" }: Candidate,
  { campaign, split }: Study,
): Promise<string | false> {
  const added = new GivenText("it", addedLines(diff).join("\n"), true);
  for (const name of [...split!.open, ...split!.holdout]) {
    const found = await answerInTexts(campaign.bench.task(name), [added]);
    if (found) return `it holds the answer to ${name}: ${found}`;
  }
  return false;
}

/** A CLI lists a skill with a broken header all the same, but its model never picks it. */
function headerFault({ files = {} }: Candidate, before: Texts): string | false {
  const hasDescription = (text = ""): boolean => !!textOf(splitFrontMatter(text), "description");
  const broken = Object.keys(files)
    .find((path) => hasDescription(before[path]) && !hasDescription(files[path]));
  return !!broken && `it no longer loads: ${broken} has lost its description`;
}

/** Asks the agent's CLI, in a free rehearsal. */
async function loadFault(
  candidate: Candidate,
  { spec, whole, signal }: Study,
): Promise<string | false> {
  const config = candidateConfig(whole, candidate);
  try {
    const edited = await planRun(withConfigs(spec.campaign, [config]), { config, task: spec.task });
    const listedParts = ({ packs }: RunSpec): string[] => packs.flatMap(entryPoints);
    const lost = listedParts(spec).filter((name) => !listedParts(edited).includes(name));
    if (lost.length > 0) return `it no longer loads ${listed(lost)}`;
    const request = await firstRequestBytes(edited, [], signal);
    return typeof request !== "number" && `it no longer loads: ${request.fault}`;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return `it no longer loads: ${error.message.split("\n")[0]}`;
  }
}

export async function vetted(edits: readonly Edit[], study: Study): Promise<Candidate[]> {
  const before = configTexts(study.spec);
  const candidates: Candidate[] = [];
  for (const [index, edit] of edits.entries()) {
    const files = Object.fromEntries(
      Object.entries(edit.files).filter(([path, text]) => text !== before[path]),
    );
    const name = `${study.whole.name}-e${index + 1}-${slug(edit.name)}`;
    const candidate: Candidate = {
      name,
      kind: "edit",
      without: [],
      reason: edit.reason,
      files,
      diff: await diffOf(before, files),
    };
    const kept = candidates.filter(({ dropped }) => !dropped);
    const dropped = formFault(candidate, before) || headerFault(candidate, before) ||
      (kept.some(({ diff }) => diff === candidate.diff) && "it repeats another") ||
      (kept.length === MOST_EDITS && `only ${MOST_EDITS} edits are tried`) ||
      await answerFault(candidate, study) || await loadFault(candidate, study);
    if (dropped) announce(`${name} is dropped: ${dropped}.`);
    candidates.push({ ...candidate, dropped: dropped || undefined });
  }
  return candidates;
}
