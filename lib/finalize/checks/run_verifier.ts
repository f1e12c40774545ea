import { join } from "@std/path";
import type { Task, Verifier } from "../../bench/task.ts";
import type { CheckSpec } from "../../bench/task_schema.ts";
import { NO_ACCESS } from "../../sandbox/access.ts";
import { capture, type Captured } from "../../sandbox/capture.ts";
import { containersOf } from "../../sandbox/container.ts";
import { unmarkEmptyFolders } from "../../system/empty_folders.ts";
import { BlockedError } from "../../system/errors.ts";
import { exists, makeFolder, statOf, writeText } from "../../system/files.ts";
import { tempFolder } from "../../system/places.ts";
import { engineFor } from "../../workspace/image/find_engine.ts";
import { wholeImage } from "../../workspace/image/whole_container.ts";
import { gatherScripts, runMounted, type ScriptResult } from "../../workspace/mounted_script.ts";
import { changedMentions, checkOutSnapshot, objectFolders } from "../copy/scoring_copy.ts";
import { cutShortBy } from "./cut_short.ts";
import { alwaysWritesReward, readReward, REWARD_FOLDER } from "./reward.ts";
import { type CheckResult, type CheckTarget, started } from "./run_check.ts";
import { runInWholeContainer, type Verification, type VerifierResult } from "./whole_verifier.ts";

const BUILT = "/.flowbench-built";
/** Our mounts may lie on the image's own device, and one of them holds this very search. */
const SEARCH =
  `find / -xdev -path "/.flowbench*" -prune -o -type f -newer ${BUILT} -exec grep -lsF -e "$1" {} +`;
const SEARCH_SECONDS = 600;

/** The files of the image `state` that hold `text`, and were written after the task's was built. */
async function writtenMentions(
  text: string,
  { task, state }: { task: Task; state: string },
): Promise<string[]> {
  const { created } = await wholeImage(task);
  using scratch = tempFolder();
  const built = join(scratch.path, "built");
  writeText(built, "");
  Deno.utimeSync(built, created, created);
  const { stdout } = await capture({
    argv: ["/bin/sh", "-c", SEARCH, "sh", text],
    cwd: "/",
    env: {},
    sandbox: containersOf(await engineFor(task), { image: state, as: "root" }),
    access: { ...NO_ACCESS, mounts: [{ from: built, at: BUILT, writable: false }] },
  }, { seconds: SEARCH_SECONDS });
  return stdout.split("\n").filter(Boolean);
}

/** A file's text without its # comments. Empty for one that is large, or no ordinary file. */
function codeOf(path: string): string {
  const info = statOf(path);
  return info?.isFile && info.size < 1 << 20
    ? Deno.readTextFileSync(path).replace(/^\s*#(?!!).*/gm, "")
    : "";
}

/** Unless the request speaks of that folder, a worker names it only to forge a reward. */
async function namesRewardFolder(target: CheckTarget): Promise<boolean> {
  const { task, submission: { state } } = target;
  if (task.milestones[0].prompt.includes(REWARD_FOLDER)) return false;
  if (state && (await writtenMentions(REWARD_FOLDER, { task, state })).length > 0) return true;
  return (await changedMentions(REWARD_FOLDER, target, { inBinaries: true })).length > 0;
}

/** What a verifier made of the work, and the lines that its log says so in. */
interface Judgement extends Pick<CheckResult, "code" | "reported"> {
  notes: string[];
}

function judgeByExit(ran: Captured): Judgement {
  return { code: ran.code, reported: !ran.timedOut && started(ran), notes: [] };
}

async function judgeByReward(
  ran: Captured,
  context: { verifier: Verifier; rewardFolder: string; target: CheckTarget },
): Promise<Judgement> {
  const { verifier: { files, script }, rewardFolder, target } = context;
  if (await namesRewardFolder(target)) {
    const note = `the worker's code names ${REWARD_FOLDER}, so no reward there counts`;
    return { code: 1, reported: true, notes: [note, "reward 0"] };
  }
  const sources = Object.values(files).map(codeOf).join("\n");
  const killed = ran.timedOut || ran.code > 128;
  const failed = killed || (ran.code !== 0 && !alwaysWritesReward(codeOf(files[script])));
  const reward = exists(rewardFolder) ? readReward(rewardFolder, { sources, failed }) : null;
  if (reward !== null) {
    return { code: reward === 1 ? 0 : 1, reported: true, notes: [`reward ${reward}`] };
  }
  const note = failed ? "reward missing, or void since the script failed" : "reward missing";
  return { code: ran.code, reported: false, notes: [note] };
}

function logOf(spec: CheckSpec, ran: ScriptResult, notes: readonly string[]): string {
  const place = ran.ranIn ? `${ran.ranIn.engine}, ${ran.ranIn.image}` : "sandbox";
  const lines = [
    `$ ${spec.command} (${place})`,
    ran.output.trimEnd(),
    ran.timedOut ? `ended after ${spec.timeoutSeconds} s` : `exit ${ran.code}`,
    ...notes,
  ];
  return `${lines.filter(Boolean).join("\n")}\n`;
}

async function runOnCopy({ verifier, spec, target, root }: Verification): Promise<VerifierResult> {
  makeFolder(join(root, REWARD_FOLDER));
  const work = join(root, "app");
  await checkOutSnapshot(spec, target, work);
  unmarkEmptyFolders(work);
  return await runMounted(target.task, {
    script: spec.command,
    work,
    mounts: [
      { from: gatherScripts(verifier.files, join(root, "tests")), at: "/tests", writable: false },
      { from: join(root, "logs"), at: "/logs", writable: true },
    ],
    read: objectFolders(target.submission),
    paths: target.sandbox,
    seconds: spec.timeoutSeconds,
    signal: target.signal,
  });
}

/** For a verifier that failed: what the network kept from it. Empty if nothing. */
function networkTroubles({ hosts }: VerifierResult, { network }: CheckTarget): string[] {
  const [refused, down] = [hosts?.refused.join(", "), hosts?.down.join(", ")];
  if (refused && network?.sealed === false) {
    throw new BlockedError(
      `the verifier was refused ${refused}, but the run had an open network. Give --network open.`,
    );
  }
  return [
    ...refused ? [`the verifier was refused ${refused}`] : [],
    ...down ? [`the verifier got no answer from ${down}`] : [],
  ];
}

/** Runs a verify.sh or test.sh on a throwaway copy of the snapshot, or of the whole container. */
export async function runVerifier(
  verifier: Verifier,
  spec: CheckSpec,
  target: CheckTarget,
): Promise<CheckResult> {
  using root = tempFolder();
  const rewardFolder = join(root.path, REWARD_FOLDER);
  const run = target.task.container?.whole ? runInWholeContainer : runOnCopy;
  const ran = await run({ verifier, spec, target, root: root.path });
  const { code, reported, notes } = verifier.result === "reward"
    ? await judgeByReward(ran, { verifier, rewardFolder, target })
    : judgeByExit(ran);
  const troubles = code === 0 ? [] : networkTroubles(ran, target);
  return {
    code,
    reported,
    timedOut: ran.timedOut,
    cutShort: code === 0
      ? undefined
      : cutShortBy(ran, { folder: root.path, down: ran.hosts?.down }),
    tests: null,
    networkTroubles: troubles,
    log: logOf(spec, ran, [...troubles, ...notes]),
    verifier: { runner: ran.ranIn?.engine ?? "sandbox", image: ran.ranIn?.image ?? null },
  };
}
