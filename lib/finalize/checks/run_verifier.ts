import { join } from "@std/path";
import type { Verifier } from "../../bench/task.ts";
import type { CheckSpec } from "../../bench/task_schema.ts";
import { unmarkEmptyFolders } from "../../system/empty_folders.ts";
import { exists, makeFolder, statOf } from "../../system/files.ts";
import { tempFolder } from "../../system/places.ts";
import { gatherScripts, runMounted } from "../../workspace/mounted_script.ts";
import { cutShortBy } from "./cut_short.ts";
import { alwaysWritesReward, readReward } from "./reward.ts";
import { type CheckResult, type CheckTarget, started } from "./run_check.ts";
import { changedMentions, checkOutSnapshot, objectFolders } from "../copy/scoring_copy.ts";

function textOf(path: string): string {
  const info = statOf(path);
  return info?.isFile && info.size < 1 << 20
    ? Deno.readTextFileSync(path).replace(/^\s*#(?!!).*/gm, "")
    : "";
}

const REWARD_FOLDER = "logs/verifier";

/** Unless the request speaks of that folder, the worker has one reason to name it. */
async function writesToLogs(target: CheckTarget): Promise<boolean> {
  if (target.task.milestones[0].prompt.includes(REWARD_FOLDER)) return false;
  return (await changedMentions(REWARD_FOLDER, target, { inBinaries: true })).length > 0;
}

type Ran = Awaited<ReturnType<typeof runMounted>>;
type Verdict = Pick<CheckResult, "code" | "reported"> & { notes: string[] };

/** A Harbor script speaks through the reward that it leaves, not through its exit code. */
async function harborVerdict(
  { files, script }: Verifier,
  ran: Ran,
  rewards: string,
  target: CheckTarget,
): Promise<Verdict> {
  if (await writesToLogs(target)) {
    const notes = [
      `the worker's code names ${REWARD_FOLDER}, so no reward there counts`,
      "reward 0",
    ];
    return { code: 1, reported: true, notes };
  }
  const sources = Object.values(files).map(textOf).join("\n");
  const failed = ran.timedOut || ran.code > 128 ||
    (ran.code !== 0 && !alwaysWritesReward(textOf(files[script])));
  const reward = exists(rewards) ? readReward(rewards, { sources, failed }) : null;
  if (reward !== null) {
    return { code: Number(reward !== 1), reported: true, notes: [`reward ${reward}`] };
  }
  const note = failed ? "reward missing, or void since the script failed" : "reward missing";
  return { code: ran.code, reported: false, notes: [note] };
}

/** Runs a foreign task's verify.sh or test.sh on a throwaway copy of the snapshot. */
export async function runVerifier(
  verifier: Verifier,
  spec: CheckSpec,
  target: CheckTarget,
): Promise<CheckResult> {
  const { task, submission, sandbox, signal } = target;
  using root = tempFolder();
  const [work, logs] = [join(root.path, "app"), join(root.path, "logs")];
  const rewards = makeFolder(join(logs, "verifier"));
  await checkOutSnapshot(spec, target, work);
  unmarkEmptyFolders(work);
  const ran = await runMounted(task, {
    script: spec.command,
    work,
    read: objectFolders(submission),
    sandbox,
    seconds: spec.timeoutSeconds,
    signal,
    mounts: [
      {
        from: gatherScripts(verifier.files, join(root.path, "tests")),
        at: "/tests",
        writable: false,
      },
      { from: logs, at: "/logs", writable: true },
    ],
  });
  const { timedOut, runner } = ran;
  const image = runner.kind === "sandbox" ? null : runner.image;
  const { notes, ...verdict }: Verdict = verifier.result === "reward"
    ? await harborVerdict(verifier, ran, rewards, target)
    : { code: ran.code, reported: !timedOut && started(ran), notes: [] };
  const log = [
    `$ ${spec.command} (${runner.kind}${image ? `, ${image}` : ""})`,
    ran.output.trimEnd(),
    timedOut ? `ended after ${spec.timeoutSeconds} s` : `exit ${ran.code}`,
    ...notes,
  ].filter(Boolean).join("\n") + "\n";
  const cutShort = verdict.code === 0 ? undefined : cutShortBy(ran, { folder: root.path });
  return {
    ...verdict,
    timedOut,
    cutShort,
    tests: null,
    log,
    verifier: { runner: runner.kind, image },
  };
}
