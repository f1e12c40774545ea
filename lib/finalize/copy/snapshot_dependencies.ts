import { LANGUAGES } from "../../languages/registry.ts";
import type { SetupSpec } from "../../languages/toolchain.ts";
import { BlockedError } from "../../system/errors.ts";
import { globMatcher } from "../../system/globs.ts";
import { shellQuote } from "../../system/text.ts";
import { type Dependencies, dependenciesFor } from "../../workspace/dependencies.ts";
import { dependencyKey } from "../../workspace/dependency_key.ts";
import { SetupError } from "../../workspace/install.ts";
import { languagesOf, type ScoredSnapshot, snapshotChange } from "./overwrites.ts";
import type { Scoring } from "./scoring_copy.ts";

const NETWORK_FAULT =
  /ENOTFOUND|EAI_AGAIN|ECONNRE|ETIMEDOUT|ENETUNREACH|ENOSPC|\b(429|50[0-4])\b|name resolution/;

export interface SnapshotDependencies {
  dependencies: Dependencies | null;
  flags: string[];
  /**
   * The network kept the worker's additions from installing. A pass stands; a failure is no score.
   */
  blocked?: BlockedError;
}

/** The task's set-up, extended to install the dependencies that the worker added. */
async function extendedSetup(work: ScoredSnapshot): Promise<SetupSpec | undefined> {
  const { task } = work;
  const { changed, ...trees } = await snapshotChange(work);
  let setup = task.setup;
  for (const language of languagesOf(task)) {
    if (!changed.some(globMatcher(language.installFiles))) continue;
    setup = await language.setupAfter(setup, trees) ?? setup;
  }
  return setup;
}

/** A worker may leave the lock file as it was, or add a package that is newer than the task. */
function lenientSetup(setup: SetupSpec): SetupSpec {
  const { command } = setup;
  const loose = LANGUAGES.reduce((line, { unpinned }) => unpinned?.(line) ?? line, command);
  if (loose === command) return setup;
  return {
    ...setup,
    command: [command, loose].map((line) => `sh -c ${shellQuote(line)}`).join(" || "),
  };
}

/** The dependencies that the snapshot asks for, or the base's if those cannot be installed. */
export async function snapshotDependencies(
  { task, submission, sandbox, network }: Scoring,
  snapshot: string,
): Promise<SnapshotDependencies> {
  const { gitDir, base } = submission;
  const ofBase = (): Promise<Dependencies | null> =>
    dependenciesFor(task, { gitDir, commit: base }, sandbox);
  const setup = await extendedSetup({ task, submission, snapshot });
  const isExtended = setup !== task.setup;
  const keyOf = (commit: string): Promise<string> | undefined =>
    setup && dependencyKey(setup, { gitDir, commit });
  if (!isExtended && await keyOf(base) === await keyOf(snapshot)) {
    return { dependencies: await ofBase(), flags: [] };
  }
  // A worker may install no more than it could have fetched itself.
  const reach = network?.sealed ? { ...network, sealed: sandbox.enforces } : sandbox.reach;
  try {
    const source = { gitDir, commit: snapshot, byWorker: true };
    const lenient = { ...task, setup: lenientSetup(setup!) };
    const dependencies = await dependenciesFor(lenient, source, { ...sandbox, reach });
    return { dependencies, flags: ["the worker changed the dependencies"] };
  } catch (error) {
    if (!(error instanceof BlockedError)) throw error;
    const { refused = [], down = [] } = error instanceof SetupError ? error.hosts : {};
    // A run that had an open network is not failed by today's sealed one.
    const isOurFault = down.length > 0 ||
      (refused.length > 0 ? network?.sealed === false : NETWORK_FAULT.test(error.message));
    const blocked = isOurFault ? error : undefined;
    if (blocked && !isExtended) throw blocked;
    return {
      dependencies: await ofBase(),
      flags: [
        "the worker's dependencies did not install, so the base's were used",
        ...refused.length > 0 ? [`their install was refused ${refused.join(", ")}`] : [],
      ],
      blocked,
    };
  }
}
