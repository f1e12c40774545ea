// The proxy, as a program for Node.js: Deno 1.41 can neither serve CONNECT nor end TLS on a tunnel.
import process from "node:process";
import { createInterface } from "node:readline";
import type { OrderLine, OutputLine, Report } from "../protocol.ts";
import { Session } from "./session.ts";

const sessions = new Map<number, Session>();

function say(line: OutputLine): void {
  console.log(JSON.stringify(line));
}

function carryOut(order: OrderLine): Promise<number | void> | void {
  if (order.do === "open") {
    const report = (report: Report): void => say({ session: order.session, ...report });
    sessions.set(order.session, new Session(order.folder, report));
  }
  const session = sessions.get(order.session)!;
  switch (order.do) {
    case "open":
      return session.open(order.socket);
    case "relay":
      return session.relay(order.to, null);
    case "allow":
      return session.allow(order.rules);
    case "swap":
      return session.keys.set(order.keys);
    case "tell":
      return session.tellContent();
    case "close":
      sessions.delete(order.session);
      return session.close();
  }
}

async function obey(order: OrderLine): Promise<void> {
  try {
    say({ id: order.id, port: await carryOut(order) ?? undefined });
  } catch (error) {
    say({ id: order.id, error: String(error) });
  }
}

// One odd request must not cut every lane off from its model.
process.on("uncaughtException", (error) => console.error(error));
// A CLI that is told to stop still needs its way out. So the proxy ends only with flowbench.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => {});
createInterface({ input: process.stdin })
  .on("line", (line) => obey(JSON.parse(line)))
  .on("close", () => process.exit());
