import { dirname, join } from "@std/path";
import { z } from "zod";
import { readJsonc } from "../../bench/jsonc_file.ts";
import type { Settings } from "../../bench/settings.ts";
import { probeSandbox } from "../../sandbox/probe.ts";
import { type CampaignFolder, REGISTRATION_FILE } from "../../store/out_folder.ts";
import { RunIndex } from "../../store/run_index.ts";
import { BlockedError } from "../../system/errors.ts";
import { exists } from "../../system/files.ts";
import { announce } from "../../system/progress.ts";

/**
 * `unrecorded` is for a campaign whose runs or registration name no mode. It goes on as it began:
 * with the allow-list, without the commands that packs add, and with no mode in its conditions.
 */
export type ShellMode = NonNullable<Settings["shell"]> | "unrecorded";

const registeredModes = z.looseObject({
  configs: z.record(z.string(), z.looseObject({ shell: z.string().optional() })).optional(),
});

function registeredWithoutMode({ out, rehearsal }: CampaignFolder): boolean {
  const path = join(rehearsal ? dirname(out) : out, REGISTRATION_FILE);
  if (!exists(path)) return false;
  const configs = Object.values(readJsonc(path, registeredModes).configs ?? {});
  return configs.every(({ shell }) => shell === undefined);
}

/** The first run decides, and before there is one, the registration. */
function beganWithoutMode(bench: string, folder: CampaignFolder): boolean {
  const [first] = new RunIndex(folder.out).list()
    .map(({ meta }) => meta)
    .filter((meta) => meta.bench === bench && meta.tag === folder.tag)
    .sort((a, b) => a.started_at.localeCompare(b.started_at));
  return first ? first.conditions.shell === undefined : registeredWithoutMode(folder);
}

/**
 * The mode that was asked for. The default is open where the sandbox works, and listed elsewhere.
 * A campaign that began with no mode keeps none, unless an open shell is asked for.
 */
export async function chooseShell(
  asked: Settings["shell"],
  campaign: CampaignFolder & { bench: string },
): Promise<ShellMode> {
  const sandbox = await probeSandbox();
  if (asked === "open" && !sandbox.works) {
    throw new BlockedError(
      `an open shell needs the sandbox, but ${sandbox.problem}\nOr use --shell listed.`,
    );
  }
  if (asked === "open") return "open";
  if (!beganWithoutMode(campaign.bench, campaign)) {
    return asked ?? (sandbox.works ? "open" : "listed");
  }
  if (asked === undefined && sandbox.works) {
    announce(
      "This campaign began with an allow-list, and keeps it. " +
        "For an open shell, start one in another --out.",
    );
  }
  return "unrecorded";
}

/** The mode as conditions and registrations hold it. */
export function shellCondition(mode: ShellMode): { shell?: Settings["shell"] } {
  return mode === "unrecorded" ? {} : { shell: mode };
}
