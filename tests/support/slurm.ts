import { userInfo } from "node:os";
import { join } from "node:path";
import { readTextIfAny, writeText } from "../../lib/system/files.ts";
import { signal } from "../../lib/system/processes.ts";
import { scratch, until } from "./flowbench.ts";

export interface Cluster extends AsyncDisposable {
  /** Points Slurm's commands at this cluster. */
  env: Record<string, string>;
  /** Runs a Slurm command, and gives what it printed. */
  ask(...argv: string[]): Promise<string>;
}

const NODE = "flowbench-node";

/**
 * Below the range that the kernel hands out, where another test could get it before the daemon
 * does.
 */
function freePort(from: number): number {
  for (let port = from + Math.floor(Math.random() * 4000);; port++) {
    try {
      Deno.listen({ hostname: "127.0.0.1", port }).close();
      return port;
    } catch (error) {
      if (!(error instanceof Deno.errors.AddrInUse)) throw error;
    }
  }
}

function configFor(root: string): string {
  const [controller, node] = [freePort(20_000), freePort(25_000)];
  const user = userInfo().username;
  return `ClusterName=flowbench
SlurmctldHost=${NODE}(127.0.0.1)
SlurmctldPort=${controller}
SlurmdPort=${node}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=${user}
SlurmdUser=${user}
AuthInfo=socket=${root}/munge.socket,cred_expire=5
StateSaveLocation=${root}/state
SlurmdSpoolDir=${root}/spool
SlurmctldPidFile=${root}/slurmctld.pid
SlurmdPidFile=${root}/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
MessageTimeout=60
KillWait=120
NodeName=${NODE} NodeAddr=127.0.0.1 CPUs=8
PartitionName=test Nodes=${NODE} Default=YES
`;
}

const DAEMONS = `cd "$1" && mkdir state spool && exec >daemons.log 2>&1
/usr/sbin/munged --foreground --force --socket="$1/munge.socket" --key-file="$1/munge.key" \\
  --pid-file="$1/munge.pid" --seed-file="$1/munge.seed" &
until [ -S munge.socket ]; do sleep 0.05; done
/usr/sbin/slurmctld -D -i &
/usr/sbin/slurmd -D &
wait`;

/**
 * Debian's Slurm, as a cluster of one node with its own key, ports and state. The node has its own
 * host name, which resolves to loopback, and its own process ids, so ending its first process ends
 * every daemon and job.
 */
export async function startSlurm(): Promise<Cluster> {
  const root = scratch("slurm");
  const env = { SLURM_CONF: join(root, "slurm.conf") };
  const setting = { clearEnv: true, env: { ...env, PATH: "/usr/bin:/bin" } };
  writeText(env.SLURM_CONF, configFor(root));
  writeText(join(root, "hosts"), `127.0.0.1 localhost ${NODE}\n`);
  Deno.writeFileSync(join(root, "munge.key"), crypto.getRandomValues(new Uint8Array(128)), {
    mode: 0o600,
  });
  const node = new Deno.Command("bwrap", {
    args: [
      ...[
        "--dev-bind",
        "/",
        "/",
        "--ro-bind",
        join(root, "hosts"),
        "/etc/hosts",
        "--unshare-uts",
        "--hostname",
        NODE,
      ],
      ...["--unshare-pid", "--proc", "/proc", "--die-with-parent", "sh", "-c", DAEMONS, "sh", root],
    ],
    stdin: "null",
    ...setting,
  }).spawn();
  const cluster: Cluster = {
    env,
    async ask(program, ...args) {
      const { stdout, stderr } = await new Deno.Command(program, { args, ...setting }).output();
      return [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes)).join("").trim();
    },
    async [Symbol.asyncDispose]() {
      signal(node.pid, "SIGKILL");
      await node.status;
    },
  };
  try {
    await until(async () => await cluster.ask("sinfo", "-h", "-o", "%T") === "idle");
  } catch {
    await cluster[Symbol.asyncDispose]();
    throw new Error(`Slurm did not come up:\n${readTextIfAny(join(root, "daemons.log"))}`);
  }
  return cluster;
}
