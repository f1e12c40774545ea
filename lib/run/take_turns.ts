import { dirname, join } from "@std/path";
import type { Task } from "../bench/task.ts";
import { ledgerRules } from "../finalize/reaccount.ts";
import { packSurroundings } from "../packs/pack.ts";
import { KeptContainer } from "../sandbox/kept_container.ts";
import type { Meta } from "../store/meta.ts";
import type { DriverRecord } from "../store/score.ts";
import { StoredRun } from "../store/stored_run.ts";
import { BlockedError } from "../system/errors.ts";
import { isFolder } from "../system/files.ts";
import { isGitUrl, tryGit } from "../system/git/git.ts";
import { engineFor } from "../workspace/image/find_engine.ts";
import { taskImage } from "../workspace/image/task_image.ts";
import { saveState, wholeImage } from "../workspace/image/whole_container.ts";
import { mountSolution } from "../workspace/image/whole_solution.ts";
import { snapshot } from "../workspace/snapshots/snapshot.ts";
import type { SnapshotRepo } from "../workspace/snapshots/snapshot_repo.ts";
import {
  bareWorkspace,
  extendWorkspace,
  taskWorkspace,
  type Workspace,
} from "../workspace/workspace.ts";
import type { Claim } from "./claim.ts";
import { connectCli } from "./connect_cli.ts";
import { Conversation, type TakenTurn } from "./driver/conversation.ts";
import { drive } from "./driver/drive.ts";
import { invalid } from "./driver/endings.ts";
import { pauseAlone } from "./driver/limit_wait.ts";
import type { Supervisor } from "./driver/supervisor.ts";
import type { RunSpec } from "./plan/plan_run.ts";
import { ProductOwner } from "./po/consult.ts";
import { poMethodIn } from "./po/method.ts";
import type { Prepared } from "./prepare.ts";
import { type Exchange, startModelServer } from "./rehearsal/model_server.ts";
import { scriptRehearsal, wrongSolutions } from "./rehearsal/script.ts";
import { withNetwork } from "./run_network.ts";

/** `owner/name`, which is in every address of a repo: clone, archive, raw file or API. */
function repoPath(url: string): string {
  return url.replace(/(\.git)?\/*$/, "").split(/[/:]/).slice(-2).join("/").toLowerCase();
}

const knownOrigins = new WeakMap<Task, string[]>();

async function originsOf({ repo }: Task): Promise<string[]> {
  const remotes = repo.git && isFolder(repo.git)
    ? await tryGit(repo.git, ["config", "--get-regexp", "^remote\\..*\\.url$"])
    : null;
  return [repo.git ?? "", ...remotes?.stdout.split(/\s+/) ?? []].filter(isGitUrl).map(repoPath);
}

/** A URL, an ssh address, an npm shorthand or the gh CLI. */
const REACHES_NETWORK = /:\/\/|\w@[\w.-]+:|github:|\bgh\s/;

/**
 * On an open network, a worker could fetch the finished change.
 * The function that this returns gives a flag for each plain attempt in a turn.
 */
async function originWatcher(task: Task): Promise<(turn: TakenTurn) => string[]> {
  const origins = knownOrigins.get(task) ?? await originsOf(task);
  knownOrigins.set(task, origins);
  const fetchesOrigin = (command: string): boolean =>
    REACHES_NETWORK.test(command) &&
    origins.some((origin) => command.toLowerCase().includes(origin));
  return ({ events }) =>
    events
      .flatMap((event) => event.type === "tool" && event.kind === "shell" ? [event.target] : [])
      .filter(fetchesOrigin)
      .map((command) => `the worker tried to fetch the task's origin: ${command.slice(0, 200)}`);
}

/** The one container in which a worker takes all its turns. */
interface WorkerContainer extends AsyncDisposable {
  /** The worker's workspace, moved into it. */
  workspace: Workspace;
  /** Where the container is itself the work, stores it and adds its image to the record. */
  keep(driver: DriverRecord): Promise<DriverRecord>;
}

/** The work copy stands in for the image's working folder, and the home is the image's own. */
async function inWholeContainer(spec: RunSpec, workspace: Workspace): Promise<Workspace> {
  const { task, campaign } = spec;
  const { work, access } = workspace;
  const { workFolder } = await wholeImage(task);
  const mounts = [{ from: work, at: workFolder, writable: true }];
  if (campaign.rehearsal && task.milestones[0].reference) {
    mounts.push(...mountSolution(task, join(dirname(work), "solution")));
  }
  const { HOME: _private, ...env } = workspace.env;
  return { ...workspace, env, access: { ...access, mounts } };
}

/** For a task with no image, it leaves the workspace and the record as they are. */
async function workerContainer(
  spec: RunSpec,
  workspace: Workspace,
): Promise<WorkerContainer> {
  const { task } = spec;
  const image = await taskImage(task);
  const isWhole = task.container?.whole !== undefined;
  const placed = isWhole ? await inWholeContainer(spec, workspace) : workspace;
  const container = image &&
    new KeptContainer(await engineFor(task), { image: image.id, as: isWhole ? "root" : "user" });

  async function keep(driver: DriverRecord): Promise<DriverRecord> {
    if (!container || !isWhole || driver.status !== "scored") return driver;
    try {
      return { ...driver, state_image: await saveState(task, { container, work: workspace.work }) };
    } catch (error) {
      if (!(error instanceof BlockedError)) throw error;
      return { ...driver, ...invalid("setup", `its container was not stored: ${error.message}`) };
    }
  }

  return {
    workspace: { ...placed, sandbox: container?.sandbox ?? workspace.sandbox },
    keep,
    [Symbol.asyncDispose]: async () => await container?.[Symbol.asyncDispose](),
  };
}

export interface RunOptions
  extends Pick<Supervisor, "signal">, Partial<Omit<Supervisor, "signal">> {
  /** Resolves when the cores are free to score the run. */
  awaitScoring?(): Promise<void>;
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
    throttled: options.throttled,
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
  const wrongSolution = spec.wrongSolution ??
    (config.flow[0].rehearse.careless ? wrongSolutions(task)[0] : undefined);
  const rehearsal = campaign.rehearsal
    ? await scriptRehearsal(task, { work: snapshotRepo.work, wrongSolution })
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
  const productOwner = new ProductOwner(
    { method: poMethodIn(conditions), brief: task.brief, note: config.poNote },
    { cli: po, rules, signal: options.signal, work },
  );
  const driver = await drive({
    conversation,
    milestones: new StoredRun(claim.folder, meta).milestones,
    base: prepared.base,
    askPo: (question) => productOwner.consult(question),
    keep: async (name) => (await snapshot(snapshotRepo, name)).head,
    flagsOf: await originWatcher(task),
  });
  options.onRehearsed?.(workerModel?.exchanges ?? []);
  return await container.keep(withNetwork(driver, { clis: [cli, po], sealed }));
}
