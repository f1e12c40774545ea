import { pickVariables } from "../../system/environment.ts";
import { BlockedError } from "../../system/errors.ts";
import { streamLines } from "../../system/lines.ts";
import { which } from "../../system/places.ts";
import { lastLines } from "../../system/shell.ts";
import { CA_VARIABLES } from "../environment.ts";
import type { Answer, Order, OutputLine, Report } from "./protocol.ts";

/** The one Node.js process that serves every sandbox of a command. It ends when its input does. */
export class ProxyProcess {
  /** Why it has ended, if it has. */
  fault: string | null = null;
  #input: WritableStreamDefaultWriter<Uint8Array>;
  #ended: Promise<void>;
  #lastId = 0;
  #waiting = new Map<number, (answer: Answer) => void>();
  #sessions = new Map<number, (report: Report) => void>();

  constructor(program: string) {
    const child = new Deno.Command(which("node") ?? "node", {
      args: [program],
      cwd: "/",
      // A version manager's `node` needs the first two to find the real one.
      env: pickVariables(["PATH", "HOME", ...CA_VARIABLES]),
      clearEnv: true,
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
    this.#input = child.stdin.getWriter();
    this.#ended = this.#follow(child);
  }

  /** Gives the number of a new session, whose reports go to `onReport`. */
  addSession(onReport: (report: Report) => void): number {
    this.#lastId++;
    this.#sessions.set(this.#lastId, onReport);
    return this.#lastId;
  }

  /** All that the session reported before the order has been handed on when this resolves. */
  async order(session: number, order: Order): Promise<number | undefined> {
    if (this.fault) throw new BlockedError(this.fault);
    this.#lastId++;
    const id = this.#lastId;
    const answered = new Promise<Answer>((resolve) => this.#waiting.set(id, resolve));
    const line = new TextEncoder().encode(`${JSON.stringify({ ...order, id, session })}\n`);
    // If it has died, `follow` answers.
    this.#input.write(line).catch(() => {});
    const { port, error } = await answered;
    this.#waiting.delete(id);
    if (order.do === "close") this.#sessions.delete(session);
    if (error) throw new BlockedError(this.fault ?? `flowbench's proxy failed: ${error}`);
    return port;
  }

  async stop(): Promise<void> {
    await this.#input.close().catch(() => {});
    await this.#ended;
  }

  async #follow(child: Deno.ChildProcess): Promise<void> {
    let errors = "";
    const [{ code }] = await Promise.all([
      child.status,
      streamLines(child.stdout, (lines) => lines.forEach((line) => this.#hear(JSON.parse(line)))),
      streamLines(child.stderr, (lines) => {
        errors = lastLines([errors, ...lines].join("\n"), 10);
      }),
    ]);
    this.fault = `flowbench's proxy, which needs Node.js 20, ended with exit ${code}. ${errors}`
      .trim();
    for (const [id, answer] of this.#waiting) answer({ id, error: this.fault });
  }

  #hear(line: OutputLine): void {
    if ("session" in line) this.#sessions.get(line.session)?.(line);
    else this.#waiting.get(line.id)?.(line);
  }
}
