import { join } from "@std/path";
import type { Cli } from "../agents/cli.ts";
import { Conversation } from "../driver/conversation.ts";
import type { Supervisor } from "../driver/supervisor.ts";
import { drive } from "../driver/drive.ts";
import { pauseAlone } from "../driver/limit_wait.ts";
import { finishRun } from "../finalize/finish_run.ts";
import { snapshot } from "../finalize/work/snapshot.ts";
import { storeWork } from "../finalize/work/store_work.ts";
import { importHistory } from "../finalize/work/worker_history.ts";
import { packSurroundings } from "../packs/pack.ts";
import { consult } from "../po/consult.ts";
import { type Exchange, startModelServer } from "../rehearsal/model_server.ts";
import { REHEARSAL_COMMANDS } from "../rehearsal/reference_steps.ts";
import { scriptRehearsal } from "../rehearsal/script.ts";
import type { Meta } from "../runs/meta.ts";
import { StoredRun } from "../runs/stored_run.ts";
import type { DriverRecord, Score } from "../runs/score.ts";
import { remove, writeJson } from "../system/files.ts";
import { tempFolder } from "../system/places.ts";
import { Redactor } from "../system/secrets.ts";
import {
  bareWorkspace,
  extendWorkspace,
  taskWorkspace,
  type Workspace,
} from "../workspace/workspace.ts";
import type { Claim } from "./claim.ts";
import { connectCli } from "./connect_cli.ts";
import { type SnapshotRepo, snapshotRepoFor } from "../finalize/work/snapshot_repo.ts";
import { originWatcher } from "./origin_flags.ts";
import type { RunSpec } from "../campaign/plan_run.ts";
import { prepare, type Prepared } from "./prepare.ts";
import { ledgerRules } from "../finalize/reaccount.ts";
import { startRecord } from "./start_record.ts";
import { noteOwner, noteRedactor } from "../runs/run_temp.ts";

export interface RunOptions
  extends Pick<Supervisor, "signal">, Partial<Omit<Supervisor, "signal">> {
  /** For `validate`: changes the worker's workspace before the first turn. */
  adjustWorkspace?(workspace: Workspace): Workspace;
  /** For `validate`: is shown what a rehearsal's model was asked. */
  onRehearsed?(exchanges: readonly Exchange[]): void;
}

interface Started {
  claim: Claim;
  meta: Meta;
  prepared: Prepared;
  snapshotRepo: SnapshotRepo;
}

async function takeTurns(
  spec: RunSpec,
  started: Started,
  options: RunOptions,
): Promise<DriverRecord> {
  const { campaign, task, config, dependencies, conditions } = spec;
  const { claim, meta, prepared, snapshotRepo } = started;
  const { sandbox, settings } = campaign;
  const rehearsal = campaign.rehearsal ? await scriptRehearsal(task, snapshotRepo.work) : null;
  await using workerModel = rehearsal &&
    await startModelServer(spec.worker.agent.dialect, rehearsal.script);
  await using poModel = rehearsal &&
    await startModelServer(spec.po.agent.dialect, rehearsal.script);
  const connect = (role: "worker" | "po", workspace: Workspace): Promise<Cli> => {
    const scripted = (role === "po" ? poModel : workerModel)?.url ?? null;
    return connectCli(spec[role], {
      workspace,
      campaign,
      scripted,
      redactor: snapshotRepo.redactor,
    });
  };
  const { env, ...programs } = packSurroundings(prepared.packs);
  const workspace = extendWorkspace(
    await taskWorkspace(snapshotRepo.work, {
      task,
      dependencies,
      sandbox,
      network: true,
      ...programs,
    }),
    {
      env,
    },
  );
  const cli = await connect("worker", options.adjustWorkspace?.(workspace) ?? workspace);
  const po = await connect(
    "po",
    bareWorkspace(join(claim.temp, "environment", "empty"), { sandbox, network: true }),
  );
  const rules = ledgerRules(meta, settings.prices);
  const supervisor: Supervisor = {
    signal: options.signal,
    dollarsLeft: options.dollarsLeft ?? (() => null),
    ready: options.ready ?? (() => Promise.resolve()),
    pause: options.pause ?? ((untilMs) => pauseAlone(untilMs, options.signal)),
    report(progress): void {
      claim.update(progress);
      options.report?.(progress);
    },
  };
  const conversation = new Conversation({
    cli,
    wired: prepared.wired,
    effort: conditions.effort,
    task,
    flow: config.flow,
    caps: conditions.caps,
    settings,
    rules,
    supervisor,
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
  return driver;
}

/** One run from end to end. Once driver.json is written, nothing that was paid for can be lost. */
export async function performRun(spec: RunSpec, claim: Claim, options: RunOptions): Promise<Score> {
  const { campaign, task, repo, worker } = spec;
  const { folder, temp } = claim;
  const work = join(tempFolder(temp).path, repo.name);
  let atRisk = false;
  try {
    noteOwner(temp);
    const allow = campaign.rehearsal ? REHEARSAL_COMMANDS : [];
    const { sandbox, shell } = campaign;
    const prepared = await prepare({ ...spec, agent: worker.agent, sandbox, shell, allow }, work);
    const meta = await startRecord(spec, { claim, prepared, work });
    const snapshotRepo = await snapshotRepoFor(meta, { task, redactor: new Redactor() });
    // The set-up commit must be ours before the worker can damage its `.git`.
    if (prepared.base !== repo.commit) await importHistory(work, snapshotRepo);
    const driver = await takeTurns(spec, { claim, meta, prepared, snapshotRepo }, options);
    noteRedactor(temp, snapshotRepo.redactor);
    writeJson(join(folder, "driver.json"), driver);
    atRisk = true;
    claim.update({ stage: "scoring", reserved_usd: 0 });
    await storeWork(snapshotRepo, new StoredRun(folder, meta));
  } catch (error) {
    // A paid result that could not be stored stays in the temp folder, where `finalize` or the next `matrix` finds it.
    if (!atRisk) remove(temp);
    throw error;
  }
  return await finishRun(new StoredRun(folder), { ...campaign, task, signal: options.signal });
}
