import { once } from "node:events";
import net from "node:net";

export interface LoopbackServer extends Disposable {
  /** As `host:port`. */
  address: string;
  /** How many connections it has had. */
  connections: number;
  /** The head of each request that it answered or passed on. */
  heads: string[];
}

async function listen(
  host: string,
  serve: (socket: net.Socket, heads: string[]) => void,
): Promise<LoopbackServer> {
  const sockets: net.Socket[] = [];
  const heads: string[] = [];
  const server = net.createServer((socket) => {
    sockets.push(socket.on("error", () => {}));
    serve(socket, heads);
  });
  await once(server.listen(0, host), "listening");
  return {
    address: `${host}:${(server.address() as net.AddressInfo).port}`,
    heads,
    get connections() {
      return sockets.length;
    },
    [Symbol.dispose]() {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
}

/** Programs treat this part of Linux's loopback as any other host, and so send it to their proxy. */
export const FAR_LOOPBACK = "127.0.0.2";

/** Answers every request with `text`. As a proxy, it agrees to CONNECT and then answers itself. */
export function textServer(text: string, host = "127.0.0.1"): Promise<LoopbackServer> {
  return listen(host, (socket, heads) => {
    socket.on("data", (data) => {
      heads.push(String(data));
      if (String(data).startsWith("CONNECT ")) socket.write("HTTP/1.1 200 OK\r\n\r\n");
      else socket.end(`HTTP/1.1 200 OK\r\nContent-Length: ${text.length}\r\n\r\n${text}`);
    });
  });
}
