import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { scratch } from "../../tests/support/flowbench.ts";
import { needing } from "../../tests/support/needs.ts";
import { isFolder } from "../system/files.ts";
import { NO_ACCESS } from "./access.ts";
import { bubblewrap } from "./bubblewrap.ts";
import { everydayFault } from "./everyday.ts";
import { MKTEMP } from "./seatbelt.ts";
import { seatbeltProfile } from "./seatbelt_profile.ts";

// These check the text of the profile. Only a Mac can say what it does.
describe("the profile for macOS", () => {
  const work = scratch("work");
  const rules = seatbeltProfile({ ...NO_ACCESS, write: [work] }).split("\n");
  const after = (start) => rules.slice(rules.findLastIndex((rule) => rule.startsWith(start)) + 1);

  it("denies the ways to programs outside, also with an open network", () => {
    const open = seatbeltProfile({ ...NO_ACCESS, network: true });
    for (const way of ["appleevent-send", "lsopen", "job-creation", "mach-lookup"]) {
      assert.match(open, new RegExp(`^\\(deny [a-z -]*${way}[a-z -]*\\)$`, "m"));
    }
    assert.doesNotMatch(open, /launchservices|appleevents|deny network/);
  });

  it("lets a program connect only to loopback and to sockets in its own folders", () => {
    assert.deepEqual(after("(deny network*)").filter((rule) => rule.includes("outbound")), [
      '(allow network-outbound (remote ip "localhost:*"))',
      `(allow network-outbound (remote unix-socket (subpath "${work}")))`,
    ]);
  });

  it("lets the folders above be listed, and nothing in them be read", () => {
    const reads = after("(deny file-read-data");
    assert.ok(reads.includes(`(allow file-read-data (literal "${dirname(work)}"))`));
    assert.ok(!reads.some((rule) => rule.includes(`(subpath "${dirname(work)}")`)));
  });
});

describe("the mktemp for macOS", () => {
  const tmp = scratch("a tmp");
  function mktemp(...args) {
    const options = { args: ["-c", MKTEMP, "mktemp", ...args], env: { TMPDIR: `${tmp}/` } };
    return new TextDecoder().decode(new Deno.Command("sh", options).outputSync().stdout).trim();
  }

  it("makes files and folders in TMPDIR, with the prefix that -t gives", () => {
    assert.equal(dirname(mktemp()), tmp);
    const folder = mktemp("-dt", "build");
    assert.ok(isFolder(folder) && folder.startsWith(join(tmp, "build.")), folder);
  });

  it("leaves a template alone", () => {
    const other = scratch();
    assert.equal(dirname(mktemp("-d", join(other, "x.XXXXXX"))), other);
  });
});

describe("the probe of everyday work", needing("bwrap"), () => {
  it("passes bubblewrap", async () => {
    assert.equal(await everydayFault(bubblewrap), null);
  });

  it("fails a sandbox in which a socket or mktemp cannot be used", async () => {
    const changed = (change) => ({
      ...bubblewrap,
      wrap: (program, access) => bubblewrap.wrap(program, change(access)),
    });
    const readOnly = changed((access) => ({ ...access, write: [], read: access.write }));
    assert.match(await everydayFault(readOnly), /^mktemp does not work inside \(.*Read-only/);
    const taken = (access) => [{ from: "/dev/null", at: join(access.write[0], "socket") }];
    const busy = changed((access) => ({ ...access, mounts: taken(access) }));
    assert.match(await everydayFault(busy), /^a Unix socket does not work inside \(.*EADDRINUSE/);
  });
});
