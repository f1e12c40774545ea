// Codex calls OpenAI over a WebSocket where it can. The frames pass as they are, and are read on
// the way.
import { Buffer } from "node:buffer";
import { type IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { PerMessageDeflate, Receiver } from "ws";
import type { Call } from "./call.ts";
import { type Json, MOST_BYTES, parseJson } from "./decoding.ts";
import type { Meter } from "./meter.ts";

const SWITCHING_PROTOCOLS = 101;

/** Gives each chunk on once `onMessage` has had every message that it completes. That may throw. */
async function* readAlong(
  from: Socket,
  { isServer, onMessage }: { isServer: boolean; onMessage(message: Json): void },
): AsyncGenerator<Buffer> {
  const deflate = new PerMessageDeflate({ isServer, maxPayload: MOST_BYTES });
  deflate.accept([{}]);
  const extensions = { [PerMessageDeflate.extensionName]: deflate };
  const receiver = new Receiver({ isServer, extensions, maxPayload: MOST_BYTES });
  const messages: Buffer[] = [];
  receiver.on("message", (data: Buffer) => messages.push(data)).on("error", () => {});
  const write = promisify(receiver.write.bind(receiver));
  for await (const chunk of from) {
    // The receiver unmasks in place, so it gets a copy.
    await write(Buffer.from(chunk));
    for (const data of messages.splice(0)) onMessage(parseJson(data));
    yield chunk;
  }
}

function join(meter: Meter, url: URL, client: Socket, provider: Socket): void {
  let call: Call | undefined;
  const asks = readAlong(client, {
    isServer: true,
    onMessage(sent): void {
      if (meter.refusal(url, sent)) throw new Error("the network is sealed");
      if (sent?.type !== "response.create") return;
      call = meter.startCall(url, sent);
      call.answered(SWITCHING_PROTOCOLS);
      // Codex warms the connection up with such a request, whose reply may have no counts.
      if (sent.generate === false) call.costNothing();
    },
  });
  const replies = readAlong(provider, {
    isServer: false,
    onMessage(message): void {
      call?.take(message);
      if (message?.type === "response.completed") call?.end({ isWhole: true });
    },
  });
  Promise.all([pipeline(asks, provider), pipeline(replies, client)]).catch(() => {
    client.destroy();
    provider.destroy();
  });
}

export function passWebSocket(
  meter: Meter,
  { url, request, client }: { url: URL; request: IncomingMessage; client: Socket },
): void {
  const outgoing = meter.forward(url, request).on("error", () => client.destroy());
  client.on("error", () => outgoing.destroy());
  outgoing.on("response", (reply) => {
    const response = new ServerResponse(request).on("finish", () => client.end());
    response.assignSocket(client);
    meter.passBack(reply, response, { call: null, isPost: false }).catch(() => client.destroy());
  });
  outgoing.on("upgrade", (reply, provider, head) => {
    const headers = meter.headersBack(reply).map(([name, value]) => `${name}: ${value}\r\n`);
    client.write(`HTTP/1.1 101 ${reply.statusMessage}\r\n${headers.join("")}\r\n`);
    provider.unshift(head);
    join(meter, url, client, provider);
  });
  outgoing.end();
}
