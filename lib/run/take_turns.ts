import { join } from "@std/path";
import type { Task } from "../bench/task.ts";
import type { RunSpec } from "./plan/plan_run.ts";
import { Conversation } from "./driver/conversation.ts";
import { drive } from "./driver/drive.ts";
import { pauseAlone } from "./driver/limit_wait.ts";
import type { Supervisor } from "./driver/supervisor.ts";
import { ledgerRules } from "../finalize/reaccount.ts";
import { snapshot } from "../workspace/snapshots/snapshot.ts";
import type { SnapshotRepo } from "../workspace/snapshots/snapshot_repo.ts";
import { packSurroundings } from "../packs/pack.ts";
import { consult } from "./po/consult.ts";
import { type Exchange, startModelServer } from "./rehearsal/model_server.ts";
import { scriptRehearsal } from "./rehearsal/script.ts";
import type { Meta } from "../store/meta.ts";
import type { DriverRecord } from "../store/score.ts";
import { StoredRun } from "../store/stored_run.ts";
import { tryGit } from "../system/git/git.ts";
import {
  bareWorkspace,
  extendWorkspace,
  taskWorkspace,
  type Workspace,
} from "../workspace/workspace.ts";
import type { Claim } from "./claim.ts";
import { connectCli } from "./connect_cli.ts";
import { originWatcher } from "./origin_flags.ts";
import type { Prepared } from "./prepare.ts";
import { withNetwork } from "./run_network.ts";
import { workerContainer } from "./worker_container.ts";

export interface RunOptions
  extends Pick<Supervisor, "signal">, Partial<Omit<Supervisor, "signal">> {
  /** For `validate`: changes the worker's workspace before the first turn. */
  adjustWorkspace?(workspace: Workspace): Workspace;
  /** For `validate`: receives what a rehearsal's model was asked. */
  onRehearsed?(exchanges: readonly Exchange[]): void;
}

/** A run whose work copy and folder are made. */
interface StartedRun {
  claim: Claim;
  meta: Meta;
  prepared: Prepared;
  snapshotRepo: SnapshotRepo;
}

/** The caller's hooks, with defaults for a run on its own. Progress also goes to the lease. */
function supervisorFor(claim: Claim, options: RunOptions): Supervisor {
  return {
    signal: options.signal,
    isOverBudget: options.isOverBudget ?? (() => false),
    ready: options.ready ?? (() => Promise.resolve()),
    pause: options.pause ?? ((untilMs) => pauseAlone(untilMs, options.signal)),
    probe: options.probe,
    report(progress): void {
      claim.update(progress);
      options.report?.(progress);
    },
  };
}

/** Whether the task itself holds the text. Then it is no secret, and right code may hold it too. */
async function isInTask(
  text: string,
  { task, repo }: { task: Task; repo: SnapshotRepo },
): Promise<boolean> {
  const own = [...Object.values(task.env ?? {}), ...task.milestones.map(({ prompt }) => prompt)];
  if (own.some((words) => words.includes(text))) return true;
  if (text.includes("\n")) return false;
  // On stdin, since arguments show in `ps`.
  const search = ["grep", "--quiet", "--fixed-strings", "-f", "-", repo.base];
  return (await tryGit(repo.gitDir, search, { input: text })).code === 0;
}

/** Connects the worker and the PO, and drives the conversation to its end. */
export async function takeTurns(
  spec: RunSpec,
  started: StartedRun,
  options: RunOptions,
): Promise<DriverRecord> {
  const { campaign, task, config, dependencies, conditions } = spec;
  const { claim, meta, prepared, snapshotRepo } = started;
  const { sandbox, settings } = campaign;
  const rehearsal = campaign.rehearsal
    ? await scriptRehearsal(task, { work: snapshotRepo.work, wrongSolution: spec.wrongSolution })
    : null;
  await using workerModel = rehearsal &&
    await startModelServer(spec.worker.agent.dialect, rehearsal.script);
  await using poModel = rehearsal &&
    await startModelServer(spec.po.agent.dialect, rehearsal.script);
  const { work, redactor } = snapshotRepo;

  const { env, ...programs } = packSurroundings(prepared.packs);
  const forTask = await taskWorkspace(work, {
    task,
    dependencies,
    sandbox,
    network: true,
    ...programs,
  });
  await using container = await workerContainer(spec, forTask);
  // Last, as Claude Code has them, so that they hide none of the task's tools.
  const PATH = [container.workspace.env.PATH, ...prepared.bins].join(":");
  const withPacks = extendWorkspace(container.workspace, {
    env: { ...env, PATH },
    read: prepared.read,
  });
  const sealed = conditions.network === "sealed";
  const shared = { settings, redactor };
  await using cli = await connectCli(spec.worker, {
    ...shared,
    workspace: options.adjustWorkspace?.(withPacks) ?? withPacks,
    scripted: workerModel?.url ?? null,
    reach: { sealed, hosts: (sealed ? conditions : settings).hosts ?? [] },
  });
  const emptyFolder = join(claim.temp, "environment", "empty");
  await using po = await connectCli(spec.po, {
    ...shared,
    workspace: bareWorkspace(emptyFolder, { sandbox, network: true }),
    scripted: poModel?.url ?? null,
    reach: { sealed, hosts: conditions.hosts ?? [] },
  });
  await cli.refreshLogin();
  await redactor.spare((text) => isInTask(text, { task, repo: snapshotRepo }));

  const rules = ledgerRules(meta, settings.prices);
  const conversation = new Conversation({
    cli,
    wired: prepared.wired,
    effort: conditions.effort,
    task,
    flow: config.flow,
    caps: conditions.caps,
    settings,
    rules,
    supervisor: supervisorFor(claim, options),
    onTurn: rehearsal?.onTurn,
  });
  const driver = await drive({
    conversation,
    milestones: new StoredRun(claim.folder, meta).milestones,
    base: prepared.base,
    askPo: (about) =>
      consult({ ...about, brief: task.brief, note: config.poNote }, {
        cli: po,
        rules,
        signal: options.signal,
      }),
    keep: async (name) => (await snapshot(snapshotRepo, name)).head,
    flagsOf: await originWatcher(task),
  });
  options.onRehearsed?.(workerModel?.exchanges ?? []);
  return await container.keep(withNetwork(driver, { clis: [cli, po], sealed }));
}
