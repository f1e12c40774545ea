import { z } from "zod";
import type { Bench } from "../bench/bench.ts";
import { openCampaign, type RunRequest } from "../run/plan/campaign.ts";
import { Asker } from "../run/questions/asker.ts";
import { messageOf } from "../system/errors.ts";
import { tempFolder } from "../system/places.ts";
import { spentDollars } from "../system/text.ts";
import type { Diagnosis } from "./diagnosis.ts";

type Outcome = Omit<Diagnosis, "name">;

const QUESTION = {
  subject: "login",
  prompt: "Answer with ok set to true.",
  schema: z.object({ ok: z.boolean() }),
  rehearsed: { ok: true },
};

async function askOnce(bench: Bench, request: RunRequest, signal: AbortSignal): Promise<Outcome> {
  using out = tempFolder();
  try {
    const campaign = await openCampaign(bench, { ...request, out: out.path }, "questions");
    const asker = await Asker.open(campaign, { purpose: "doctor", signal });
    const reply = await asker.ask(QUESTION);
    if ("problem" in reply) return { state: "missing", detail: reply.problem };
    const { agent, model } = asker.role;
    const answered = `${agent.name} with ${model} answered, for ${spentDollars(reply.usd, false)}`;
    return reply.meter === "unmetered"
      ? { state: "warning", detail: `${answered}, but the call was not metered` }
      : { state: "ok", detail: `${answered}, through the meter` };
  } catch (error) {
    signal.throwIfAborted();
    return { state: "missing", detail: messageOf(error) };
  }
}

/** Puts one question to the user's model, as a run would. If that fails, it asks with no meter. */
export async function tryLogin(
  bench: Bench,
  request: RunRequest,
  signal: AbortSignal,
): Promise<Outcome> {
  const metered = await askOnce(bench, request, signal);
  if (metered.state !== "missing") return metered;
  const plain = await askOnce(
    bench,
    { ...request, flags: { ...request.flags, meter: false } },
    signal,
  );
  const verdict = plain.state === "missing"
    ? "It fails without the meter too."
    : 'It works only without the meter. Give --no-meter, or "meter": false in your settings.';
  return { state: "missing", detail: `${metered.detail}\n${verdict}` };
}
