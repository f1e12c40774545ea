import { namesIn } from "./files.ts";

const onLinux = Deno.build.os === "linux";

function readProc(pid: number | string, file: string): string {
  try {
    return Deno.readTextFileSync(`/proc/${pid}/${file}`);
  } catch {
    return "";
  }
}

/** Places in what `statFields` returns. */
const STAT = { state: 0, parent: 1, startTime: 19 };

/** The fields of /proc/PID/stat after the command's name, which may hold spaces. */
function statFields(pid: number | string): string[] {
  const stat = readProc(pid, "stat");
  return stat.slice(stat.lastIndexOf(")") + 2).split(" ");
}

function linuxPids(): number[] {
  return namesIn("/proc").map(Number).filter(Number.isInteger);
}

function ps(...args: string[]): string {
  const output = new Deno.Command("/bin/ps", { args, clearEnv: true, stderr: "null" }).outputSync();
  return new TextDecoder().decode(output.stdout).trim();
}

/** A negative pid is a process group. A process that has already ended is no fault. */
export function signal(pid: number, name: "SIGINT" | "SIGKILL"): void {
  try {
    Deno.kill(pid, name);
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound || error instanceof Deno.errors.PermissionDenied)) {
      throw error;
    }
  }
}

/** Linux only. */
export function childOf(parent: number): number | undefined {
  return linuxPids().find((pid) => Number(statFields(pid)[STAT.parent]) === parent);
}

/**
 * When a process started, as a text that tells it from a later one with the same pid, also across
 * a reboot. Null once it has ended.
 */
export function startTimeOf(pid: number): string | null {
  if (!onLinux) return ps("-o", "lstart=", "-p", String(pid)) || null;
  const fields = statFields(pid);
  if (fields.length <= STAT.startTime || fields[STAT.state] === "Z") return null;
  const boot = readProc("sys", "kernel/random/boot_id").trim();
  return `${boot}:${fields[STAT.startTime]}`;
}

function pidsWithVariable(assignment: string): number[] {
  if (onLinux) {
    const environmentOf = (pid: number): string => `\0${readProc(pid, "environ")}`;
    return linuxPids().filter((pid) => environmentOf(pid).includes(`\0${assignment}\0`));
  }
  return ps("-axEww", "-o", "pid=,command=")
    .split("\n")
    .filter((line) => `${line} `.includes(` ${assignment} `))
    .map((line) => parseInt(line));
}

/**
 * Kills what we started with the private folder `tmp` as TMPDIR, even outside our process group.
 */
export function killStrays(tmp: string): void {
  for (const pid of pidsWithVariable(`TMPDIR=${tmp}`)) {
    if (pid !== Deno.pid) signal(pid, "SIGKILL");
  }
}
