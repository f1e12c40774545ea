import { once } from "node:events";
import https from "node:https";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { join } from "@std/path";
import { originsPattern } from "../../lib/sandbox/proxy/hosts.ts";
import { startProxy } from "../../lib/sandbox/proxy/proxy.ts";
import { remove, writeText } from "../../lib/system/files.ts";
import { writeStandInBench } from "./many_runs.ts";
import { type Context, execute, type Figure, medians, timed } from "./measure.ts";

/** Programs send this part of Linux's loopback to their proxy. */
const HOST = "127.0.0.2";
const CALLS = 100;
const FRAGMENT = {
  type: "content_block_delta",
  delta: { type: "text_delta", text: "word ".repeat(5) },
};
const START = { type: "message_start", message: { model: "m", usage: { input_tokens: 1 } } };
const END = { type: "message_delta", usage: { output_tokens: 1 } };

function encoded(event: object, times = 1): Uint8Array {
  return new TextEncoder().encode(`data: ${JSON.stringify(event)}\n\n`.repeat(times));
}

const BATCH = encoded(FRAGMENT, 200);

function* reply(batches: number): Generator<Uint8Array> {
  yield encoded(START);
  for (let batch = 0; batch < batches; batch++) yield BATCH;
  yield encoded(END);
}

/** A model in HTTPS, whose reply has as many batches of fragments as its query says. */
async function serveModel(folder: string): Promise<https.Server> {
  const options = "-x509 -newkey rsa:2048 -nodes -subj /CN=model -keyout key.pem -out cert.pem";
  const name = ["-addext", `subjectAltName=IP:${HOST}`];
  await execute(["openssl", "req", ...options.split(" "), ...name], { cwd: folder });
  const [key, cert] = ["key.pem", "cert.pem"].map((it) => Deno.readTextFileSync(join(folder, it)));
  const server = https.createServer({ key, cert }, (request, response) => {
    // Else each reply waits 40 ms for an acknowledgement, which would hide the meter's time.
    request.socket.setNoDelay();
    const batches = Number(new URL(request.url!, "https://model").searchParams.get("batches"));
    request.resume().on("end", () => Readable.from(reply(batches)).pipe(response));
  });
  await once(server.listen(0, HOST), "listening");
  return server.unref();
}

async function proxyMegabytes(): Promise<number> {
  const pid = (await execute(["pgrep", "-P", String(Deno.pid), "node"])).trim();
  return Number(/VmHWM:\s*(\d+)/.exec(Deno.readTextFileSync(`/proc/${pid}/status`))![1]) / 976.5625;
}

async function callFigures({ folder }: Context): Promise<Figure[]> {
  const model = await serveModel(folder);
  const url = `https://${HOST}:${(model.address() as AddressInfo).port}`;
  const trust = { CURL_CA_BUNDLE: join(folder, "cert.pem") };
  const rules = { sealed: true, hosts: [url], metered: [url], env: trust };
  await using proxy = await startProxy({ ...rules, ownLoopback: false });
  await proxy.sync([{ standIn: "stand-in", secret: "made-up", origins: originsPattern([url]) }]);
  let readCalls = 0;
  proxy.onCall = ({ tokens, cut_off }) => {
    if (tokens && !cut_off) readCalls++;
  };
  const messages = Array(200).fill({ role: "user", content: "word ".repeat(200) });
  writeText(join(folder, "request.json"), JSON.stringify({ model: "m", messages }));
  const call = (query: string, env: Record<string, string>): Promise<string> =>
    execute([
      ...["curl", "-fsS", "--http1.1", "-H", "x-api-key: stand-in", "-H", "Expect:"],
      ...["-d", "@request.json", "-o", "/dev/null", `${url}/v1/messages?${query}`],
    ], { cwd: folder, env, clearEnv: true });
  const perCall = (env: Record<string, string>) => async (): Promise<number> =>
    await timed(() => call(`batches=1&call=[1-${CALLS}]`, env)) * 1000 / CALLS;
  const [metered, direct] = await medians(5, [perCall(proxy.env), perCall(trust)]);

  if (readCalls < 5 * CALLS) throw new Error(`the meter read only ${readCalls} calls`);
  console.error(`A call takes ${direct.toFixed(1)} ms with no proxy.`);

  const peakAfter = async (megabytes: number): Promise<number> => {
    await call(`batches=${Math.round(megabytes * 1e6 / BATCH.length)}`, proxy.env);
    return await proxyMegabytes();
  };
  const [small, large] = [await peakAfter(10), await peakAfter(1000)];
  return [
    {
      work: "what the meter adds to a call",
      ours: metered - direct,
      baseline: "the limit",
      theirs: 20,
      unit: "ms",
      goal: 1,
    },
    {
      work: "the proxy's memory, 1 GB reply",
      ours: large,
      baseline: "10 MB",
      theirs: small,
      unit: "MB",
      goal: 1.25,
    },
  ];
}

/** A lone run pays for the proxy's start and its authority, which a matrix shares. */
async function runFigure({ binary, folder }: Context): Promise<Figure> {
  const { bench } = await writeStandInBench(folder);
  const out = join(folder, "out");
  const run = (...flags: string[]) => (): Promise<number> => {
    remove(out);
    const argv = [binary, "run", "bare", "--out", out, "--network", "open", ...flags];
    return timed(() => execute(argv, { cwd: bench }));
  };
  const [metered, plain] = await medians(9, [run(), run("--no-meter")]);
  return {
    work: "what it adds to a run",
    ours: metered - plain,
    baseline: "the limit",
    theirs: 0.3,
    goal: 1,
  };
}

export async function meter(context: Context): Promise<Figure[]> {
  return [...await callFigures(context), await runFigure(context)];
}
