import { join } from "@std/path";
import type { Verifier } from "../../bench/task.ts";
import type { CheckSpec } from "../../bench/task_schema.ts";
import { capture, type Captured } from "../../sandbox/capture.ts";
import { unmarkEmptyFolders } from "../../system/empty_folders.ts";
import { exists, makeFolder, statOf } from "../../system/files.ts";
import { tempFolder } from "../../system/places.ts";
import { gatherScripts, runMounted, type ScriptResult } from "../../workspace/mounted_script.ts";
import { cutShortBy } from "./cut_short.ts";
import { alwaysWritesReward, readReward } from "./reward.ts";
import { type CheckResult, type CheckTarget, started } from "./run_check.ts";
import { changedMentions, checkOutSnapshot, objectFolders } from "../copy/scoring_copy.ts";
import { containersOf } from "../../sandbox/container.ts";
import { engineFor } from "../../workspace/image/find_engine.ts";
import { wholeImage } from "../../workspace/image/whole_container.ts";
import { AS_IN_HARBOR, wholeScript } from "../../workspace/image/whole_script.ts";
import { writtenMentions } from "../../workspace/image/written_files.ts";

/** A file's text without its # comments. Empty for one that is large, or no ordinary file. */
function codeOf(path: string): string {
  const info = statOf(path);
  return info?.isFile && info.size < 1 << 20
    ? Deno.readTextFileSync(path).replace(/^\s*#(?!!).*/gm, "")
    : "";
}

const REWARD_FOLDER = "logs/verifier";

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

/** `root` is a scratch folder that holds tests/ and the reward folder. */
async function runOnCopy(
  spec: CheckSpec,
  target: CheckTarget,
  root: string,
): Promise<ScriptResult> {
  const work = join(root, "app");
  await checkOutSnapshot(spec, target, work);
  unmarkEmptyFolders(work);
  return await runMounted(target.task, {
    script: spec.command,
    work,
    mounts: [
      { from: join(root, "tests"), at: "/tests", writable: false },
      { from: join(root, "logs"), at: "/logs", writable: true },
    ],
    read: objectFolders(target.submission),
    paths: target.sandbox,
    seconds: spec.timeoutSeconds,
    signal: target.signal,
  });
}

/** The empty reward folder covers whatever the worker left in its place. */
async function runOnContainer(
  spec: CheckSpec,
  { task, submission, signal }: CheckTarget,
  root: string,
): Promise<ScriptResult> {
  const engine = await engineFor(task);
  const image = submission.state ?? (await wholeImage(task)).id;
  const launch = await wholeScript(task, {
    script: spec.command,
    mounts: [
      { from: join(root, "tests"), at: "/tests", writable: true },
      { from: join(root, REWARD_FOLDER), at: `/${REWARD_FOLDER}`, writable: true },
    ],
    env: task.container?.env ?? {},
  });
  const sandbox = containersOf(engine, { ...AS_IN_HARBOR, image });
  const ran = await capture({ ...launch, sandbox }, { seconds: spec.timeoutSeconds, signal });
  return { ...ran, ranIn: { engine: engine.program, image } };
}

/** Runs a verify.sh or test.sh on a throwaway copy of the snapshot, or of the whole container. */
export async function runVerifier(
  verifier: Verifier,
  spec: CheckSpec,
  target: CheckTarget,
): Promise<CheckResult> {
  using root = tempFolder();
  const rewardFolder = makeFolder(join(root.path, REWARD_FOLDER));
  gatherScripts(verifier.files, join(root.path, "tests"));
  const run = target.task.container?.whole ? runOnContainer : runOnCopy;
  const ran = await run(spec, target, root.path);
  const { code, reported, notes } = verifier.result === "reward"
    ? await judgeByReward(ran, { verifier, rewardFolder, target })
    : judgeByExit(ran);
  return {
    code,
    reported,
    timedOut: ran.timedOut,
    cutShort: code === 0 ? undefined : cutShortBy(ran, { folder: root.path }),
    tests: null,
    log: logOf(spec, ran, notes),
    verifier: { runner: ran.ranIn?.engine ?? "sandbox", image: ran.ranIn?.image ?? null },
  };
}
