// A Harbor verifier downloads its tools, and then runs the worker's code, which could download the
// answer. So on a sealed network it reaches only the hosts that it asks for with no worker's code.
import { join } from "@std/path";
import type { Task, Verifier } from "../../bench/task.ts";
import type { CheckSpec } from "../../bench/task_schema.ts";
import { capture } from "../../sandbox/capture.ts";
import { containersOf } from "../../sandbox/container.ts";
import type { Reach } from "../../sandbox/proxy/hosts.ts";
import type { Fate } from "../../sandbox/proxy/protocol.ts";
import { startProxy } from "../../sandbox/proxy/proxy.ts";
import { BlockedError } from "../../system/errors.ts";
import { makeFolder } from "../../system/files.ts";
import { tempFolder } from "../../system/places.ts";
import { engineFor } from "../../workspace/image/find_engine.ts";
import { wholeImage, wholeOf } from "../../workspace/image/whole_container.ts";
import { AS_IN_HARBOR, wholeScript } from "../../workspace/image/whole_script.ts";
import { gatherScripts, type ScriptResult } from "../../workspace/mounted_script.ts";
import { referenceSubmission } from "../reference.ts";
import { REWARD_FOLDER } from "./reward.ts";
import type { CheckTarget } from "./run_check.ts";

export interface Verification {
  verifier: Verifier;
  spec: CheckSpec;
  target: CheckTarget;
  /** A scratch folder, for tests/ and the reward folder. */
  root: string;
}

export interface VerifierResult extends ScriptResult {
  /** What became of the hosts that it asked the proxy for. */
  hosts?: Record<Fate, string[]>;
}

/** With no `reach`, it has the engine's network, if the task allows any. */
async function runInImage(
  image: string,
  { verifier, spec, target: { task, signal }, root }: Verification,
  reach?: Reach & { refusesLoopback?: boolean },
): Promise<VerifierResult> {
  const engine = await engineFor(task);
  const tests = gatherScripts(verifier.files, join(root, "tests"));
  const launch = await wholeScript(task, {
    script: spec.command,
    mounts: [
      { from: tests, at: "/tests", writable: true },
      // This covers whatever the worker left in its place.
      { from: makeFolder(join(root, REWARD_FOLDER)), at: `/${REWARD_FOLDER}`, writable: true },
    ],
    env: task.container?.env ?? {},
  });
  await using proxy = reach && await startProxy({ ...reach, env: launch.env, ownLoopback: true });
  const ran = await capture({
    ...launch,
    ...proxy && { env: { ...launch.env, ...proxy.env }, access: proxy.confine(launch.access!) },
    sandbox: containersOf(engine, { ...AS_IN_HARBOR, image }),
  }, { seconds: spec.timeoutSeconds, signal });
  if (proxy?.fault) throw new BlockedError(`the verifier's proxy failed: ${proxy.fault}`);
  const hosts = proxy &&
    { allowed: proxy.hosts("allowed"), refused: proxy.hosts("refused"), down: proxy.hosts("down") };
  return { ...ran, ranIn: { engine: engine.program, image }, hosts };
}

/** A verifier may install only what an image lacks, or stop early without a solution. So it runs on both. */
async function tryVerifier(verification: Verification): Promise<VerifierResult[]> {
  const { task, sandbox } = verification.target;
  using reference = await referenceSubmission(task);
  // The engine's own network does not lead to this machine's loopback either.
  const reach = { hosts: sandbox.reach.hosts, sealed: false, refusesLoopback: true };
  const results = [];
  for (const image of new Set([(await wholeImage(task)).id, reference?.state])) {
    using root = tempFolder();
    if (image) results.push(await runInImage(image, { ...verification, root: root.path }, reach));
  }
  return results;
}

/** Not stored, since a download may move to another host. */
const trials = new WeakMap<Task, Promise<VerifierResult[]>>();

async function hostsOfVerifier(verification: Verification): Promise<string[]> {
  const { task } = verification.target;
  const trial = trials.get(task) ?? tryVerifier(verification);
  trials.set(task, trial);
  let isWhole = false;
  try {
    const results = await trial;
    isWhole = results.every(({ hosts }) => hosts!.down.length === 0);
    return results.flatMap(({ hosts }) => hosts!.allowed);
  } finally {
    // An outage may have kept it from asking for the rest.
    if (!isWhole) trials.delete(task);
  }
}

/** Runs a verifier in a copy of the container as the work left it. */
export async function runInWholeContainer(verification: Verification): Promise<VerifierResult> {
  const { task, submission, sandbox, network } = verification.target;
  const image = submission.state ?? (await wholeImage(task)).id;
  if (!sandbox.reach.sealed || !wholeOf(task).allowsInternet) {
    return await runInImage(image, verification);
  }
  const named = [...sandbox.reach.hosts, ...network?.hosts ?? []];
  const hosts = [...named, ...await hostsOfVerifier(verification)];
  return await runInImage(image, verification, { hosts, sealed: true });
}
