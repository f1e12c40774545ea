import type { Agent } from "../../agents/agent.ts";
import type { Config } from "../../bench/config.ts";
import type { Task } from "../../bench/task.ts";
import type { Pack } from "../../packs/pack.ts";
import type { BenchSandbox } from "../../sandbox/sandbox.ts";
import type { TaskRepo } from "../../workspace/task_repo.ts";

/** A config on a task, with all that is needed to set its work copy up. */
export interface SetupRequest {
  task: Task;
  config: Config;
  packs: readonly Pack[];
  repo: TaskRepo;
  agent: Agent;
  sandbox: BenchSandbox;
}
