import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { tempFolder } from "../system/places.ts";
import { startTimeOf } from "../system/processes.ts";
import { isLive, readLeases, takeLease } from "./lease.ts";

const CLAIM = { key: "k", name: "bare-r1", tag: null, temp: "/nowhere", usd: 0, reserved_usd: 0 };

describe("a lease", () => {
  it("is live while it is held, even if the machine has slept and changed its name", () => {
    using out = tempFolder();
    const held = takeLease(out.path, CLAIM);
    const [lease] = readLeases(out.path);
    const whileHeld = [lease, { ...lease, host: "earlier-name", updated_at: 0 }].map(isLive);
    held[Symbol.dispose]();
    assert.deepEqual([whileHeld, isLive(lease), readLeases(out.path)], [[true, true], false, []]);
  });

  it("of another process ends with that process, and on another machine with its heartbeat", () => {
    using out = tempFolder();
    using _held = takeLease(out.path, CLAIM);
    const parents = {
      ...readLeases(out.path)[0],
      pid: Deno.ppid,
      birthmark: startTimeOf(Deno.ppid),
    };
    assert.deepEqual([parents, { ...parents, birthmark: "before the reboot" }].map(isLive), [
      true,
      false,
    ]);
    const silentFor = (minutes) => ({
      ...parents,
      host: "elsewhere",
      updated_at: Date.now() - minutes * 60_000,
    });
    assert.deepEqual([silentFor(0), silentFor(3)].map(isLive), [true, false]);
  });
});
