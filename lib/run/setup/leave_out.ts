import { join } from "@std/path";
import { leavesOut, typesLeftOut, withoutStages } from "../../bench/without.ts";
import { withoutSections } from "../../packs/sections.ts";
import { dropFromFile, keptOf, leftOutPaths, removeInside, slimPack } from "../../packs/slim.ts";
import { writeText } from "../../system/files.ts";
import { tempFolder } from "../../system/places.ts";
import { readUserText } from "../../system/user_text.ts";
import { assemble, type Setup } from "./assemble.ts";
import { instructionFiles } from "./instructions.ts";
import { type Part, partsOf, repoContents } from "./parts.ts";
import { danglingReferences } from "./references.ts";
import type { SetupRequest } from "./request.ts";

/** The parts of a config that remain, and warnings about those that its `without` leaves out. */
export interface Remainder {
  parts: Part[];
  warnings: string[];
  /** The names of all parts, with those that are left out. Empty without a `without`. */
  known: string[];
}

type SlimSetup = { setup: Setup } & Omit<Remainder, "parts">;

async function removeFromRepo(setup: Setup, without: readonly string[]): Promise<void> {
  const { agent, work } = setup;
  let paths = leftOutPaths(repoContents(setup), without);
  while (paths.length > 0) {
    for (const path of paths) removeInside(path, work);
    paths = leftOutPaths(repoContents(setup), without);
  }
  const { hooksFile } = agent.layout;
  if (hooksFile) dropFromFile(join(work, hooksFile), "hooks", { root: work, without });
  for (const file of await instructionFiles(agent, work)) {
    const text = readUserText(file);
    const kept = await withoutSections(text, (heading) => leavesOut(without, "section", heading));
    if (kept !== text) writeText(file, kept);
  }
}

/** Takes the parts that the config's `without` names out of a set-up and its work copy. */
export async function leaveOut(whole: Setup): Promise<SlimSetup> {
  const { without = [], flow } = whole.config;
  if (without.length === 0) return { setup: whole, warnings: [], known: [] };
  const before = await partsOf(whole);
  const known = before.map(({ part }) => part);

  await removeFromRepo(whole, without);
  const removed = before.filter(({ kind, name }) => leavesOut(without, kind, name));
  const touchesPacks = removed.some(({ pack }) => pack !== null);
  const packs = whole.packs.map((pack) =>
    touchesPacks ? slimPack(pack, without, join(whole.staging, "slim", pack.name)) : pack
  );
  const setup = {
    ...whole,
    config: withoutStages(whole.config),
    packs,
    servers: keptOf(whole.servers, "mcp", without),
  };
  const stagesGone = flow
    .filter((stage) => typesLeftOut(stage, without) && !leavesOut(without, "stage", stage.name))
    .map(({ name }) => `stage:${name} types a part that is left out, so it is left out too`);
  const warnings = [...stagesGone, ...danglingReferences(await partsOf(setup), removed)];
  return { setup, warnings, known };
}

/** Sets the config up in a throwaway work copy, since only that shows what an installer makes. */
export async function trySetup<T>(
  request: SetupRequest,
  read: (slim: SlimSetup) => T | Promise<T>,
): Promise<T> {
  using scratch = tempFolder();
  const folders = { work: join(scratch.path, "work"), staging: join(scratch.path, "staging") };
  return await read(await leaveOut(await assemble(request, folders)));
}

export function remainderOf(request: SetupRequest): Promise<Remainder> {
  return trySetup(
    request,
    async ({ setup, ...rest }) => ({ parts: await partsOf(setup), ...rest }),
  );
}
