import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { scratch } from "../../tests/support/flowbench.ts";
import { needing } from "../../tests/support/needs.ts";
import { isFolder } from "../system/files.ts";
import { NO_ACCESS } from "./access.ts";
import { bubblewrap } from "./bubblewrap.ts";
import MKTEMP from "./scripts/mktemp.sh" with { type: "text" };
import { everydayFault, listeningPorts } from "./seatbelt.ts";
import { seatbeltProfile } from "./seatbelt_profile.ts";

// These check the text of the profile. Only a Mac can say what it does.
describe("the profile for macOS", () => {
  const work = scratch("work");
  const profile = (access) => seatbeltProfile({ ...NO_ACCESS, write: [work], ...access }, [80, 81]);
  const rules = profile({}).split("\n");
  const after = (start) => rules.slice(rules.findLastIndex((rule) => rule.startsWith(start)) + 1);
  const outbound = (access) => profile(access).match(/^.*outbound.*$/gm);
  const ownSocket = `(allow network-outbound (remote unix-socket (subpath "${work}")))`;

  it("starts from deny, and allows no way to a program outside, also with an open network", () => {
    assert.equal(rules[1], "(deny default)");
    assert.doesNotMatch(profile({ network: true }), /allow default|appleevent|lsopen|job-creation/);
    assert.deepEqual(outbound({ network: true }), [
      ownSocket,
      '(allow network-outbound (literal "/private/var/run/mDNSResponder"))',
      '(allow network-outbound (remote ip "*:*"))',
    ]);
  });

  it("keeps a sealed program from trustd, and from every server but those that it is given", () => {
    assert.doesNotMatch(profile({}), /trustd/);
    assert.match(profile({ installs: true }), /trustd/);
    assert.deepEqual(outbound({ ports: [81] }), [
      ownSocket,
      '(allow network-outbound (remote ip "localhost:*"))',
      '(deny network-outbound (remote ip "localhost:80"))',
    ]);
  });

  it("lets xcrun read its cache, and not write it", () => {
    assert.match(profile({}), /^\(allow file-read\* \(regex .*xcrun_db/m);
  });

  it("learns the taken ports from netstat", () => {
    const netstat = `Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  192.168.1.5.52000      17.0.0.1.443           ESTABLISHED
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp6       0      0  ::1.5432               *.*                    LISTEN
tcp46      0      0  *.3000                 *.*                    LISTEN`;
    assert.deepEqual(listeningPorts(netstat), [5432, 3000]);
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
