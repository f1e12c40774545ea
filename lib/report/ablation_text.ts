import type { Inventory, PartFigures } from "../campaign/ablate/inventory.ts";
import { plural } from "../system/wording.ts";
import type { Config } from "../bench/config.ts";
import { columns, dollars } from "../system/text.ts";

const UNKNOWN = "–";
const UNSEEN_BY_TESTS = "Hidden tests cannot see what your team's conventions are for, such as " +
  "style, commit messages or safety. A part that carries those can be cut with no test failing.";

function bytesText(bytes: number | null): string {
  return bytes === null ? UNKNOWN : bytes.toLocaleString("en");
}

function usdText(usd: number | null): string {
  return usd === null ? UNKNOWN : dollars(usd);
}

function partRow(figures: PartFigures, runs: number): string[] {
  const { part, standing_bytes, fired, usd, carrying_usd } = figures;
  const firedText = fired === null ? UNKNOWN : `${fired}/${runs}`;
  return [part, bytesText(standing_bytes), firedText, usdText(usd), usdText(carrying_usd)];
}

function basisText({ config, runs, usd_per_run, request_bytes }: Inventory): string[] {
  const bytes = request_bytes === null
    ? "A rehearsal does not start a command agent, so its requests cannot be measured."
    : `The first request of ${config} has ${bytesText(request_bytes)} bytes.`;
  const use = runs === 0
    ? `There is no scored run of ${config} as it is, so how often each part fires is unknown.`
    : `The dollars are those of the mean of ${plural(runs, "stored run")}, ` +
      `which cost ${dollars(usd_per_run)}.`;
  return [bytes, use];
}

function neverFiredText({ never_fired, runs }: Inventory): string[] {
  if (never_fired.length === 0) return [];
  return [
    `Never fired in ${plural(runs, "run")}: ${never_fired.join(", ")}.`,
    "That alone does not show them to be useless. Other tasks may need them, " +
    "and a description can steer the model unused.",
  ];
}

export function inventoryText(inventory: Inventory): string {
  const { config, parts, runs } = inventory;
  if (parts.length === 0) return `${config} has no part that could be left out.`;
  const head = ["part", "bytes a request", "fired in", "billed", "carrying (estimate)"];
  const table = columns([head, ...parts.map((part) => partRow(part, runs))]);
  return [table, "", ...basisText(inventory), ...neverFiredText(inventory), UNSEEN_BY_TESTS].join(
    "\n",
  );
}

/** What to do, with the lines for packs/configs.jsonc if there is a cut to make. */
export function adviceText(whole: Config, slim: Config | null, isOpen: boolean): string {
  const goOn = isOpen ? ["Not every cut is decided. Run it again with a higher --budget."] : [];
  if (slim === null) {
    return [`No cut was shown to be cheaper and no worse. Keep ${whole.name}.`, ...goOn].join("\n");
  }
  const entry = JSON.stringify({ extends: whole.name, without: slim.without }, null, 2);
  return [
    ...goOn,
    `This was tested, and is cheaper than ${whole.name} and no worse within the gap. ` +
    'Paste it under "configs" in packs/configs.jsonc:',
    "",
    `${JSON.stringify(slim.name)}: ${entry}`,
  ].join("\n");
}
