import { runsOwnCommand } from "../../agents/locate.ts";
import { agentNamed } from "../../agents/registry.ts";
import type { Config } from "../../bench/config.ts";
import type { Conditions, Meta } from "../../store/meta.ts";
import { announceOnce } from "../../system/progress.ts";
import { PO_METHOD } from "../po/method.ts";
import { type Arm, armOf } from "./arm.ts";
import type { Campaign, PoChoice } from "./campaign.ts";

/** The PO is the worker's agent unless the settings name another. */
function poBeside(worker: Arm, { settings, typed }: Campaign): PoChoice {
  const agent = settings.poAgent ? agentNamed(settings.poAgent) : worker.agent;
  const matchingModel = agent === worker.agent ? agent.poModelFor?.(worker.model) : null;
  const model = settings.poModel ?? matchingModel ?? agent.defaultModel;
  if (typed.agent && settings.poModel && !typed.poModel && !settings.poAgent) {
    announceOnce(
      `warning: the PO runs on ${agent.name} with ${model}, from the settings. ` +
        "Give --po-model if that is another agent's.",
    );
  }
  return { agent, model };
}

export function poIn({ conditions }: Pick<Meta, "conditions">): PoChoice {
  return { agent: agentNamed(conditions.po_agent), model: conditions.po_model };
}

/** The runs whose PO new ones keep. None, if the user has named a PO. */
function precedents(campaign: Campaign): Meta[] {
  const { settings, tag } = campaign;
  if (settings.poAgent ?? settings.poModel) return [];
  return campaign.earlierRuns().filter((meta) => meta.tag === tag);
}

/** The PO of the campaign's runs, the most alike first, or else that of the first arm. */
function sharedPo(campaign: Campaign, arms: readonly Arm[]): PoChoice | undefined {
  // Each `command` agent is an executable of its own config's, which no other arm has.
  const runs = precedents(campaign).filter((meta) => !runsOwnCommand(poIn(meta).agent));
  const run = runs.find((meta) => arms.some(({ arm }) => arm === meta.arm)) ??
    runs.find((meta) => arms.some(({ agent }) => agent.name === meta.agent)) ?? runs[0];
  if (run) return poIn(run);
  const first = arms.find(({ agent }) => !runsOwnCommand(agent));
  return first && poBeside(first, campaign);
}

/** The campaign, with one PO for all these configs. */
export function comparing(campaign: Campaign, configs: readonly Config[]): Campaign {
  const arms = [...new Set(configs)].map((config) => armOf(config, campaign));
  return { ...campaign, po: campaign.po ?? sharedPo(campaign, arms) };
}

/** An arm that has runs keeps their PO, since its new ones are pooled with them. */
export function choosePo(campaign: Campaign, arm: Arm): PoChoice {
  const own = precedents(campaign).find((meta) => meta.arm === arm.arm);
  const usual = poBeside(arm, campaign);
  const po = own ? poIn(own) : campaign.po ?? sharedPo(campaign, [arm]) ?? usual;
  if (po.agent !== usual.agent || po.model !== usual.model) {
    announceOnce(
      `${arm.arm} meets the campaign's PO: ${po.agent.name} with ${po.model}. ` +
        "--po-agent and --po-model choose another.",
    );
  }
  return po;
}

/** The campaign's, so that its runs can be pooled. Undefined for the first method. */
export function poMethodOf({ earlierRuns, tag }: Campaign): Conditions["po_method"] {
  const earlier = earlierRuns().find((meta) => meta.tag === tag);
  if (!earlier || earlier.conditions.po_method !== undefined) return PO_METHOD.version;
  announceOnce(
    "This campaign keeps the PO that it began with, which reads no document and remembers no " +
      "turn. For today's, use another --tag or --out.",
  );
  return undefined;
}
