import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { scratch } from "../../../tests/support/flowbench.ts";
import { FAR_LOOPBACK, textServer } from "../../../tests/support/loopback.ts";
import { needing } from "../../../tests/support/needs.ts";
import { writeFiles } from "../../../tests/support/tiny_bench.ts";
import { NO_ACCESS } from "../access.ts";
import { bubblewrap } from "../bubblewrap.ts";
import { capture } from "../capture.ts";
import { basicEnvironment } from "../environment.ts";
import { none } from "../none.ts";
import { hostOf, hostsPattern, onLoopback } from "./hosts.ts";
import { startProxy } from "./proxy.ts";

const SEALED = { sealed: true, ownLoopback: true, env: {} };

/** The lines that `script` prints behind the proxy. `get` prints a page, or curl's exit code. */
async function behind(proxy, script, { sandbox = bubblewrap, bins = [] } = {}) {
  const tmp = scratch();
  const { stdout } = await capture({
    argv: ["/bin/sh", "-c", `get() { curl -fs "$@" || printf "exit $?"; echo; }; ${script}`],
    cwd: tmp,
    env: { ...basicEnvironment({ home: tmp, tmp, bins }), ...proxy.env },
    sandbox,
    access: proxy.confine({ ...NO_ACCESS, write: [tmp], read: bins, network: true }),
  }, { seconds: 120 });
  return stdout.trim().split("\n");
}

describe("hosts", () => {
  it("match whole names, with any port unless one is given", () => {
    const hosts = ["A.test", "*.corp.test", hostOf("https://me:pw@model.test/v1")];
    const allows = (address) => new RegExp(hostsPattern(hosts)).test(address);
    const good = ["a.test:22", "x.y.corp.test:443", "model.test:443"];
    const bad = ["aa.test:80", "a.test.b:80", "axtest:80", "corp.test:443", "model.test:80"];
    assert.deepEqual([...good, ...bad].filter(allows), good);
    assert.doesNotMatch("a.test:80", new RegExp(hostsPattern([])));
  });

  it("on loopback are found once for each port", () => {
    const hosts = ["127.0.0.1:4000", "LOCALHOST:4000", "localhost", "a.test:1"];
    assert.deepEqual(onLoopback(hosts), [{ host: "localhost", port: 4000 }]);
  });
});

describe("the proxy", needing("bwrap", "curl"), () => {
  it("lets its hosts through, and no other by any way", async () => {
    using near = await textServer("near");
    using far = await textServer("far", FAR_LOOPBACK);
    using otherNear = await textServer("no");
    using otherFar = await textServer("no", FAR_LOOPBACK);
    await using proxy = await startProxy({
      ...SEALED,
      hosts: [`http://${near.address}/v1`, far.address],
    });
    const lines = await behind(
      proxy,
      `get ${near.address}; get ${far.address}; get --proxytunnel ${far.address}
      for server in ${otherNear.address} ${otherFar.address}; do
        get --noproxy '*' $server; get --noproxy '' $server; get --noproxy '' -p $server
      done`,
    );
    assert.deepEqual(lines.slice(0, 3), ["near", "far", "far"]);
    assert.equal(lines.slice(3).filter((line) => line.startsWith("exit ")).length, 6);
    assert.deepEqual([otherNear.connections, otherFar.connections], [0, 0]);
    assert.deepEqual(proxy.hosts("refused"), [otherNear.address, otherFar.address]);
  });

  it("can be open to all but this machine's loopback, by any name", async () => {
    using named = await textServer("named");
    using other = await textServer("no");
    const rules = { ...SEALED, sealed: false, refusesLoopback: true, hosts: [named.address] };
    await using proxy = await startProxy(rules);
    const [, port] = other.address.split(":");
    const hosts = ["127.0.0.1", "localhost", "0.0.0.0", "[::ffff:127.0.0.1]"];
    const tries = hosts.flatMap((host) =>
      ["", "-p"].map((how) => `get -g --noproxy '' ${how} '${host}:${port}'`)
    );
    const [first, ...rest] = await behind(proxy, [`get ${named.address}`, ...tries].join("; "));
    assert.equal(first, "named");
    assert.equal(rest.filter((line) => line.startsWith("exit ")).length, tries.length);
    assert.deepEqual([other.connections, proxy.hosts("allowed")], [0, []]);
  });

  it("says why it refuses", async () => {
    await using proxy = await startProxy({ ...SEALED, hosts: [] });
    const lines = await behind(proxy, `curl -s -w '%{http_code}' ${FAR_LOOPBACK}:1`);
    assert.deepEqual(lines, [
      `The network is sealed, and ${FAR_LOOPBACK}:1 is not allowed.`,
      "403",
    ]);
    assert.deepEqual(proxy.hosts("down"), []);
  });

  it("tells a host that is down from one that it refused", async () => {
    using up = await textServer("up", FAR_LOOPBACK);
    const [plain, tunnelled, other] = [1, 2, 3].map((port) => `${FAR_LOOPBACK}:${port}`);
    await using proxy = await startProxy({ ...SEALED, hosts: [up.address, plain, tunnelled] });
    await behind(
      proxy,
      `get -p ${up.address}; get ${plain}; get -p ${tunnelled}; get -p ${other}; sleep 1`,
    );
    assert.deepEqual([proxy.hosts("down"), proxy.hosts("refused")], [[plain, tunnelled], [other]]);
  });

  it("refuses nothing unless it is sealed", async () => {
    using far = await textServer("far", FAR_LOOPBACK);
    await using proxy = await startProxy({ ...SEALED, sealed: false, hosts: [] });
    assert.deepEqual(await behind(proxy, `get ${far.address}`), ["far"]);
  });

  it("goes through the user's own proxy with its login, but not for NO_PROXY", async () => {
    using company = await textServer("company");
    using far = await textServer("far", FAR_LOOPBACK);
    using exempt = await textServer("exempt", FAR_LOOPBACK);
    const url = `ada:secret@${company.address}`;
    await using proxy = await startProxy({
      ...SEALED,
      hosts: [far.address, exempt.address],
      env: { http_proxy: url, HTTPS_PROXY: `http://${url}`, NO_PROXY: exempt.address },
    });
    const script = `get ${far.address}; get -p ${far.address}; get ${exempt.address}`;
    assert.deepEqual(await behind(proxy, script), ["company", "company", "exempt"]);
    assert.equal(far.connections, 0);
    assert.match(company.heads[1], new RegExp(`^CONNECT ${far.address}[^]*${btoa("ada:secret")}`));
  });

  it("is not bypassed for a model at 0.0.0.0", async () => {
    const metered = ["http://0.0.0.0:4000"];
    await using proxy = await startProxy({ ...SEALED, hosts: metered, metered });
    assert.equal(proxy.env.NO_PROXY, "localhost,127.0.0.1,::1");
  });

  it("is reached through Node.js where Perl does not work", async () => {
    using far = await textServer("far", FAR_LOOPBACK);
    await using proxy = await startProxy({ ...SEALED, hosts: [far.address] });
    const broken = "#!/bin/sh\nexit 1\n";
    const noPerl = [writeFiles(scratch(), { perl: broken })];
    assert.deepEqual(await behind(proxy, `get ${far.address}`, { bins: noPerl }), ["far"]);
    const neither = [writeFiles(scratch(), { perl: broken, node: broken })];
    await assert.rejects(behind(proxy, "true", { bins: neither }), /needs perl or node/);
  });

  it("listens on a port for a sandbox that shares this machine's loopback", async () => {
    using far = await textServer("far", FAR_LOOPBACK);
    using other = await textServer("no", FAR_LOOPBACK);
    await using proxy = await startProxy({ ...SEALED, ownLoopback: false, hosts: [far.address] });
    const lines = await behind(proxy, `get ${far.address}; get ${other.address}`, {
      sandbox: none,
    });
    assert.deepEqual([lines, other.connections], [["far", "exit 22"], 0]);
  });
});
