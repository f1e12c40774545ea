import assert from "node:assert/strict";
import { once } from "node:events";
import net from "node:net";
import { join } from "node:path";
import zlib from "node:zlib";
import { describe, it } from "@std/testing/bdd";
import { WebSocket, WebSocketServer } from "ws";
import { scratch, until } from "../../../tests/support/flowbench.ts";
import { overHttps } from "../../../tests/support/https.ts";
import { FAR_LOOPBACK } from "../../../tests/support/loopback.ts";
import { needing } from "../../../tests/support/needs.ts";
import { tokens } from "../../system/tokens.ts";
import { runTool } from "../../system/shell.ts";
import { originsPattern } from "./hosts.ts";
import { startProxy } from "./proxy.ts";

const [STAND_IN, SECRET] = ["standin0a1b2c3d4e5", "made-up-secret-5f1c"];
const START =
  'data: {"type":"message_start","message":{"model":"m","usage":{"input_tokens":9}}}\n\n';
const END = 'data: {"type":"message_delta","usage":{"output_tokens":4}}\n\n';
const USED = tokens({ input: 9, output: 4 });

const head = (status, ...headers) => `HTTP/1.1 ${status}\r\n${[...headers, "\r\n"].join("\r\n")}`;
const whole = (status, body, ...headers) =>
  Buffer.concat(
    [head(status, ...headers, `Content-Length: ${body.length}`), body].map((part) =>
      Buffer.from(part)
    ),
  );

/** A provider in HTTPS, whose `answer` writes its bytes, and a proxy that meters it. */
async function setUp(answer, { trusted = true, sealed = true } = {}) {
  const requests = [];
  const server = net.createServer((socket) =>
    socket.on("error", () => {}).on("data", (data) => {
      requests.push(data.toString("latin1"));
      answer(socket, requests.at(-1));
    })
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const secure = await overHttps({ url: `http://127.0.0.1:${server.address().port}` });
  const { url, authority } = secure;
  const env = trusted ? { NODE_EXTRA_CA_CERTS: authority } : {};
  const proxy = await startProxy({ sealed, hosts: [url], metered: [url], env, ownLoopback: false });
  const keys = [{ standIn: STAND_IN, secret: SECRET, origins: originsPattern([url]) }];
  const calls = new Map();
  proxy.onCall = (call) => calls.set(call.id, call);
  await proxy.sync(keys);
  const curl = async (args, variables = proxy.env) => {
    const argv = ["curl", "-sN", "--http1.1", "-m", "30", "--suppress-connect-headers", ...args];
    return await runTool([
      "env",
      "-i",
      ...Object.entries(variables).map((it) => it.join("=")),
      ...argv,
    ]);
  };
  return {
    url,
    proxy,
    requests,
    curl,
    direct: { CURL_CA_BUNDLE: authority },
    post: (...args) => curl([`${url}/v1/messages`, "-d", '{"model":"a"}', ...args]),
    async calls() {
      await proxy.sync(keys);
      return [...calls.values()].map(({ status, tokens, cut_off }) => [status, tokens, cut_off]);
    },
    async [Symbol.asyncDispose]() {
      await proxy[Symbol.asyncDispose]();
      secure[Symbol.dispose]();
      server.close();
    },
  };
}

describe("the meter", needing("curl", "openssl"), () => {
  it("changes no byte of a request but the key, and none of an error", async () => {
    const limit = whole(
      "429 Slow Down",
      "{}",
      "Retry-After: 7",
      "X-Limit: a",
      "X-Limit: b",
      "Connection: close",
    );
    await using rig = await setUp((socket) => socket.end(limit));
    const ask = (key, variables) =>
      rig.curl([
        `${rig.url}/v1/messages?beta=true&key=${key}`,
        ...["-i", "-H", `X-Api-Key: ${key}`, "-H", "ODD-case: 1", "-d", '{ "model" : "a" }'],
      ], variables);
    const [metered, direct] = [await ask(STAND_IN), await ask(SECRET, rig.direct)];
    assert.equal(rig.requests[0], rig.requests[1]);
    assert.deepEqual([metered.stdout, direct.stdout], [String(limit), String(limit)]);
    assert.deepEqual(await rig.calls(), [[429, tokens(), false]]);
  });

  it("hands on a stream's start before its end has come, and ends a call that its client leaves", async () => {
    let hasEnded = false;
    await using rig = await setUp((socket) => {
      socket.write(head("200 OK", "Content-Type: text/event-stream") + START);
      socket.on("close", () => {
        hasEnded = true;
      });
    });
    assert.equal((await rig.post("-m", "3")).stdout, START);
    await until(() => hasEnded);
    assert.deepEqual(await rig.calls(), [[200, tokens({ input: 9 }), true]]);
  });

  it("reads a compressed reply, and passes on one that it cannot read", async () => {
    const bodies = {
      gzip: zlib.gzipSync(START + END),
      br: zlib.brotliCompressSync(START + END),
      zstd: zlib.zstdCompressSync(START + END),
      other: Buffer.from([0xff, 0, 1]),
      deflate: Buffer.from("damaged"),
    };
    await using rig = await setUp((socket, request) => {
      const [, name] = /x-pack: (\w+)/.exec(request);
      socket.end(whole("200 OK", bodies[name], `Content-Encoding: ${name}`, "Connection: close"));
    });
    for (const [name, body] of Object.entries(bodies)) {
      const path = join(scratch(), "reply");
      await rig.post("-H", `x-pack: ${name}`, "-o", path);
      assert.deepEqual(Buffer.from(Deno.readFileSync(path)), body);
    }
    const [read, unread] = [[200, USED, false], [200, null, false]];
    assert.deepEqual(await rig.calls(), [read, read, read, unread, unread]);
  });

  it("gives the key to no other site, and takes it out of a reply that quotes it", async () => {
    await using rig = await setUp((socket, request) => {
      const status = request.startsWith("GET") ? "200 OK" : "401 No";
      const headers = [
        "Content-Type: application/json",
        "Content-Encoding: gzip",
        "Connection: close",
      ];
      socket.end(whole(status, zlib.gzipSync(request), ...headers, `X-Key: ${SECRET}`));
    });
    const args = ["-i", "--compressed", "-H", `x-api-key: ${STAND_IN}`, "-H", "Host: other.test"];
    for (
      const { stdout } of [await rig.post(...args), await rig.curl([`${rig.url}/key`, ...args])]
    ) {
      assert.match(
        stdout,
        new RegExp(`X-Key: ${STAND_IN}[^]*Host: ${FAR_LOOPBACK}[^]*x-api-key: ${STAND_IN}`),
      );
      assert.ok(!stdout.includes(SECRET));
    }
    assert.equal(rig.requests.filter((request) => request.includes(SECRET)).length, 2);
  });

  it("refuses a search of the web, also a compressed one, unless the network is open", async () => {
    const path = join(scratch(), "request");
    Deno.writeFileSync(
      path,
      zlib.zstdCompressSync('{"model":"a","tools":[{"type":"web_search"}]}'),
    );
    for (const sealed of [true, false]) {
      const answer = (socket) => socket.end(whole("200 OK", START + END, "Connection: close"));
      await using rig = await setUp(answer, { sealed });
      const { stdout } = await rig.curl([
        rig.url,
        "-H",
        "Content-Encoding: zstd",
        "--data-binary",
        `@${path}`,
      ]);
      assert.deepEqual([/is sealed/.test(stdout), rig.requests.length === 0], [sealed, sealed]);
    }
  });

  it("sends nothing to a server that the user does not trust, and says why", async () => {
    await using rig = await setUp(() => {}, { trusted: false });
    assert.notEqual((await rig.post("-H", `x-api-key: ${STAND_IN}`)).code, 0);
    assert.deepEqual([await rig.calls(), rig.requests], [[[null, tokens(), false]], []]);
    assert.match(rig.proxy.outages()[0], /certificate/);
  });

  it("counts a call as cut off if the server drops it unanswered", async () => {
    await using rig = await setUp((socket) => socket.destroy());
    assert.notEqual((await rig.post()).code, 0);
    assert.deepEqual(await rig.calls(), [[null, null, true]]);
  });
});

it("the meter reads a compressed WebSocket, and closes it on a search of the web", async () => {
  const perMessageDeflate = { threshold: 0 };
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0, perMessageDeflate });
  const response = { usage: { input_tokens: 9, output_tokens: 4 } };
  const heard = [];
  server.on("connection", (socket) =>
    socket.on("message", (data) => {
      heard.push(String(data));
      socket.send(JSON.stringify({ type: "response.completed", response }));
    }));
  await once(server, "listening");
  const { port } = server.address();
  const hosts = [`http://127.0.0.1:${port}`];
  const rules = { sealed: true, hosts, metered: hosts, env: {} };
  await using proxy = await startProxy({ ...rules, ownLoopback: false });
  const calls = new Map();
  proxy.onCall = ({ id, tokens, cut_off, refused }) => calls.set(id, [tokens, cut_off, refused]);

  const relay = await proxy.portFor({ host: "127.0.0.1", port });
  const client = new WebSocket(`ws://127.0.0.1:${relay}`, { perMessageDeflate });
  await once(client, "open");
  const plain = JSON.stringify({ type: "response.create", model: "a" });
  for (const message of [plain, plain]) {
    client.send(message);
    await once(client, "message");
  }
  client.send(
    JSON.stringify({ type: "response.create", model: "a", tools: [{ type: "web_search" }] }),
  );
  await once(client, "close");
  await proxy.sync([]);
  server.close();

  assert.deepEqual([client.extensions, heard], ["permessage-deflate", [plain, plain]]);
  const read = [USED, false, undefined];
  assert.deepEqual([...calls.values()], [read, read, [tokens(), false, "web_search"]]);
});
