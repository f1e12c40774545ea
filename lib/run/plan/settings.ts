import type { Bench } from "../../bench/bench.ts";
import {
  environmentSettings,
  layerSettings,
  readUserSettings,
  type Settings,
  type SettingsLayer,
} from "../../bench/settings.ts";

export interface CommandSettings {
  /** The user's file, the bench's, the environment and the flags, each over the one before. */
  settings: Settings;
  /** Only the environment and the flags. These also override a config and a task. */
  typed: SettingsLayer;
  /** No layer sets `jobs`, so a decision chooses how many runs to make at once. */
  choosesLanes: boolean;
}

export function settingsFor(
  bench: Pick<Bench, "settings"> | null,
  flags: SettingsLayer = {},
): CommandSettings {
  const givenFlags = Object.entries(flags).filter(([, value]) => value !== undefined);
  const typed = { ...environmentSettings(), ...Object.fromEntries(givenFlags) };
  const layers = { user: readUserSettings(), bench: bench?.settings ?? {}, typed };
  const choosesLanes = Object.values<SettingsLayer>(layers).every(({ jobs }) => jobs === undefined);
  return { settings: layerSettings(layers), typed, choosesLanes };
}

/** The settings as the files give them, with nothing from the environment or the flags. */
export function savedSettings(bench: Pick<Bench, "settings">): Settings {
  return layerSettings({ user: readUserSettings(), bench: bench.settings, typed: {} });
}
