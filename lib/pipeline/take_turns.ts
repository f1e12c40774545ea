import { join } from "@std/path";
import type { RunSpec } from "../campaign/plan_run.ts";
import { Conversation } from "../driver/conversation.ts";
import { drive } from "../driver/drive.ts";
import { pauseAlone } from "../driver/limit_wait.ts";
import type { Supervisor } from "../driver/supervisor.ts";
import { ledgerRules } from "../finalize/reaccount.ts";
import { snapshot } from "../finalize/work/snapshot.ts";
import type { SnapshotRepo } from "../finalize/work/snapshot_repo.ts";
import { packSurroundings } from "../packs/pack.ts";
import { consult } from "../po/consult.ts";
import { type Exchange, startModelServer } from "../rehearsal/model_server.ts";
import { scriptRehearsal } from "../rehearsal/script.ts";
import type { Meta } from "../runs/meta.ts";
import type { DriverRecord } from "../runs/score.ts";
import { StoredRun } from "../runs/stored_run.ts";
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
import { openRunNetwork } from "./run_network.ts";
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
  const { passEnv } = settings;

  const { env, ...programs } = packSurroundings(prepared.packs);
  const forTask = await taskWorkspace(work, {
    task,
    dependencies,
    sandbox,
    network: true,
    ...programs,
  });
  await using container = await workerContainer(spec, forTask);
  const withPacks = extendWorkspace(container.workspace, { env, read: prepared.read });
  const cli = await connectCli(spec.worker, {
    workspace: options.adjustWorkspace?.(withPacks) ?? withPacks,
    scripted: workerModel?.url ?? null,
    passEnv,
    redactor,
  });
  const emptyFolder = join(claim.temp, "environment", "empty");
  const po = await connectCli(spec.po, {
    workspace: bareWorkspace(emptyFolder, { sandbox, network: true }),
    scripted: poModel?.url ?? null,
    passEnv,
    redactor,
  });
  await using network = await openRunNetwork(spec, { worker: cli, po });

  const rules = ledgerRules(meta, settings.prices);
  const conversation = new Conversation({
    cli: network.worker,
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
        cli: network.po,
        rules,
        signal: options.signal,
      }),
    keep: async (name) => (await snapshot(snapshotRepo, name)).head,
    flagsOf: await originWatcher(task),
  });
  options.onRehearsed?.(workerModel?.exchanges ?? []);
  return await container.keep(network.record(driver));
}
