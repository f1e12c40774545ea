import { cpus } from "node:os";
import { readTextIfAny } from "./files.ts";

/** What this machine has to spare. */
export interface Machine {
  cores: number;
  freeBytes(): number;
  /** The share of the cores' time that was used since the last call. */
  busyShare(): number;
}

/** A container may have less than the machine that it is on. */
function containerLimit(): number {
  return Number(readTextIfAny("/sys/fs/cgroup/memory.max")) || Infinity;
}

function freeBytes(): number {
  // Deno 1 gives this one figure in kibibytes.
  const unit = Deno.version.deno.startsWith("1.") ? 1024 : 1;
  return Math.min(Deno.systemMemoryInfo().available * unit, containerLimit());
}

function coreTimes(): { all: number; idle: number } {
  const times = cpus().map((core) => core.times);
  return {
    all: times.flatMap((core) => Object.values(core)).reduce((all, ms) => all + ms, 0),
    idle: times.reduce((all, { idle }) => all + idle, 0),
  };
}

export function thisMachine(): Machine {
  let last = coreTimes();
  return {
    cores: navigator.hardwareConcurrency,
    freeBytes,
    busyShare(): number {
      const [before, now] = [last, coreTimes()];
      last = now;
      return now.all > before.all ? 1 - (now.idle - before.idle) / (now.all - before.all) : 0;
    },
  };
}
