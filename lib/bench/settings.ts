import { z } from "zod";
import { UsageError } from "../system/errors.ts";
import { exists } from "../system/files.ts";
import { MOST_AMOUNT, MOST_JOBS } from "../system/limits.ts";
import { userSettingsPath } from "../system/places.ts";
import { TOKEN_KINDS } from "../system/tokens.ts";
import { hostSchema, isAnyHost } from "./hosts.ts";
import { readJsonc } from "./jsonc_file.ts";
import { LIST_PRICES, type Prices, pricesSchema, ratesFor } from "./prices.ts";

const count = z.int().min(1);
const amount = z.number().positive().max(MOST_AMOUNT);

/** What a bench may set. */
export const benchSettingsSchema = z.strictObject({
  agent: z.string().describe("The agent of configs that name none"),
  model: z.string().describe("Likewise. Default: the agent's own"),
  effort: z.string().describe("Likewise"),
  poAgent: z.string().describe(
    "The agent that plays the PO. Default: the campaign's, else the first worker's",
  ),
  poModel: z.string().describe("The PO's model"),
  maxTurns: count.describe("The most turns in a run, or in each milestone"),
  maxSteps: count.describe("The most model calls in a turn. The worker is then told to go on"),
  timeoutMinutes: amount.describe("The longest that a run or a milestone may take"),
  runBudgetUsd: amount.describe("The most that one run may spend"),
  budgetUsd: amount.describe("The budget of any command that takes --budget"),
  jobs: count.max(MOST_JOBS).describe(
    "How many runs are made at once. If it is not set, `decide` takes more",
  ),
  requireSandbox: z.boolean().describe(
    "Refuse to run others' code where no sandbox works. Default: true",
  ),
  shell: z.enum(["open", "listed"]).describe(
    "`open` or `listed`. Default: open where a sandbox works",
  ),
  network: z.enum(["open", "sealed"]).describe(
    "`sealed`, the default, or `open`, which only the user can choose",
  ),
  hosts: z.array(hostSchema).describe("What else a sealed worker or an install may reach"),
  stallSeconds: amount.describe("Silence after which a CLI counts as stalled"),
  lingerSeconds: amount.describe(
    "How long a CLI may stay after its answer, with no subagent at work",
  ),
  retries: z.int().min(0).describe("How often a matrix retries after provider errors in a row"),
  backoffSeconds: amount.describe(
    "The first pause after a provider error; each next one is three times as long",
  ),
  limitWaitHours: z.number().min(0).describe(
    "The longest wait for a usage limit to reset; 0 never waits",
  ),
  prices: pricesSchema.describe("Rows to lay over the built-in price table"),
}).partial();

/** Only the user can open the sandbox further. */
export const userSettingsSchema = benchSettingsSchema.extend({
  $schema: z.string().optional(),
  passEnv: z.array(z.string()).optional().describe(
    "More variables for the agent of a live run; NAME or PREFIX*",
  ),
  meter: z.boolean().optional().describe(
    "With false, model traffic passes unread, and the agent holds the real key",
  ),
  expose: z.array(z.string()).optional().describe("More folders that the sandbox shows, read-only"),
});

export type SettingsLayer = z.infer<typeof userSettingsSchema>;

export const DEFAULT_SETTINGS = {
  agent: "claude",
  // A backstop. A workflow that asks one question a turn must not meet it.
  maxTurns: 50,
  maxSteps: 60,
  timeoutMinutes: 40,
  jobs: 2,
  stallSeconds: 900,
  lingerSeconds: 30,
  retries: 6,
  backoffSeconds: 5,
  limitWaitHours: 6,
  meter: true,
  passEnv: [] as string[],
  expose: [] as string[],
};

export type Settings =
  & Omit<SettingsLayer, keyof typeof DEFAULT_SETTINGS>
  & typeof DEFAULT_SETTINGS
  & {
    prices: Prices;
  };

export function readUserSettings(): SettingsLayer {
  return exists(userSettingsPath()) ? readJsonc(userSettingsPath(), userSettingsSchema) : {};
}

/** `maxTurns` is `FLOWBENCH_MAX_TURNS`. */
export function variableFor(key: string): string {
  return `FLOWBENCH_${key.replace(/[A-Z]/g, "_$&").toUpperCase()}`;
}

function asBoolean(text: string): boolean | string {
  if (/^(1|true|yes)$/i.test(text)) return true;
  if (/^(0|false|no)$/i.test(text)) return false;
  return text;
}

export function environmentSettings(): SettingsLayer {
  const layer: Record<string, unknown> = {};
  const { meter } = userSettingsSchema.shape;
  const schemas = { ...benchSettingsSchema.omit({ prices: true }).shape, meter };
  for (const [key, schema] of Object.entries(schemas)) {
    const text = Deno.env.get(variableFor(key))?.trim();
    if (!text) continue;
    const asNumber = schema.safeParse(Number(text));
    const asList = schema.safeParse(text.split(/[\s,]+/));
    const readings = [schema.safeParse(text), asNumber, schema.safeParse(asBoolean(text)), asList];
    const valid = readings.find((reading) => reading.success);
    if (!valid) {
      const isList = schema.unwrap() instanceof z.ZodArray;
      const reason = (isList ? asList : asNumber).error?.issues[0].message;
      throw new UsageError(`${variableFor(key)} is "${text}". ${reason}`);
    }
    layer[key] = valid.data;
  }
  return layer;
}

function given(layer: SettingsLayer): SettingsLayer {
  return Object.fromEntries(Object.entries(layer).filter(([, value]) => value !== undefined));
}

function namedHosts({ hosts = [] }: SettingsLayer): string[] {
  return hosts.filter((host) => !isAnyHost(host));
}

function lower(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined || b === undefined ? a ?? b : Math.min(a, b);
}

function noCheaperThanListed(prices: Prices): Prices {
  const models = Object.entries(prices.models).map(([model, rates]) => {
    const listed = ratesFor(LIST_PRICES, model) ?? rates;
    const raised = TOKEN_KINDS.map((kind) => [kind, Math.max(rates[kind], listed[kind])]);
    return [model, { ...listed, ...Object.fromEntries(raised) }];
  });
  return { ...prices, models: Object.fromEntries(models) };
}

/** The built-in table, with the bench's rows over it and the user's over those. */
function layerPrices(user: SettingsLayer, bench: SettingsLayer): Prices {
  // Lower prices would let a bench spend more than the user's budget.
  const hasBudget = (user.budgetUsd ?? user.runBudgetUsd) !== undefined;
  const benchPrices = bench.prices && hasBudget ? noCheaperThanListed(bench.prices) : bench.prices;
  return {
    date: (user.prices ?? benchPrices ?? LIST_PRICES).date,
    models: { ...LIST_PRICES.models, ...benchPrices?.models, ...user.prices?.models },
  };
}

/**
 * Defaults, then the user's file, the bench, and last what was typed: variables and flags.
 * A bench can only tighten the user's limits.
 */
export function layerSettings(
  layers: { user: SettingsLayer; bench: SettingsLayer; typed: SettingsLayer },
): Settings {
  const { user, bench, typed } = layers;
  const limits = {
    budgetUsd: lower(user.budgetUsd, bench.budgetUsd),
    runBudgetUsd: lower(user.runBudgetUsd, bench.runBudgetUsd),
    shell: user.shell === "listed" ? user.shell : bench.shell,
    hosts: [...user.hosts ?? [], ...user.network === "sealed" ? [] : namedHosts(bench)],
  };
  const protection = {
    requireSandbox: bench.requireSandbox || user.requireSandbox,
    network: bench.network === "sealed" ? bench.network : user.network,
  };
  const prices = layerPrices(user, bench);
  // A model that was named for one agent means nothing to another.
  const isOtherAgent = bench.agent && user.agent &&
    bench.agent.toLowerCase() !== user.agent.toLowerCase();
  const own = isOtherAgent
    ? { ...user, model: undefined, poModel: user.poAgent && user.poModel }
    : user;
  return {
    ...DEFAULT_SETTINGS,
    ...given(own),
    ...given(bench),
    ...given(limits),
    ...protection,
    ...given(typed),
    prices,
  };
}
