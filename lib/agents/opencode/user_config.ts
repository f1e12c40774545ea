// deno-lint-ignore-file no-explicit-any
import { parse } from "@std/jsonc";
import { dirname, join, resolve } from "@std/path";
import { mergeSettings } from "../../packs/merge_settings.ts";
import { messageOf, UsageError } from "../../system/errors.ts";
import { exists } from "../../system/files.ts";
import { homeFolder } from "../../system/places.ts";
import { readUserText } from "../../system/user_text.ts";
import { MANAGED } from "./managed.ts";

/** The sandbox gets neither the file behind a `{file:…}` nor the variable behind an `{env:…}`. */
function filledIn(definition: unknown, folder: string): unknown {
  const read = (_match: string, kind: string, name: string): string =>
    kind === "env"
      ? Deno.env.get(name) ?? ""
      : readUserText(resolve(folder, name.replace(/^~(?=\/)/, homeFolder()))).trim();
  const fill = (_key: string, value: unknown): unknown =>
    typeof value === "string" ? value.replace(/\{(file|env):([^}]+)\}/g, read) : value;
  return JSON.parse(JSON.stringify(definition), fill);
}

/** Each place where OpenCode finds the user's config, with its text. A later one goes over the rest. */
function layers(): { place: string; text: string }[] {
  const { XDG_CONFIG_HOME, OPENCODE_CONFIG, OPENCODE_CONFIG_DIR, OPENCODE_CONFIG_CONTENT } = Deno
    .env
    .toObject();
  const global = join(XDG_CONFIG_HOME || join(homeFolder(), ".config"), "opencode");
  const filesIn = (folder?: string): string[] =>
    folder ? [join(folder, "opencode.json"), join(folder, "opencode.jsonc")] : [];
  const read = (files: string[]): { place: string; text: string }[] =>
    files.filter((file) => file && exists(file)).map((place) => ({
      place,
      text: readUserText(place),
    }));
  return [
    ...read([
      join(global, "config.json"),
      ...filesIn(global),
      OPENCODE_CONFIG,
      ...filesIn(join(homeFolder(), ".opencode")),
      ...filesIn(OPENCODE_CONFIG_DIR),
    ]),
    { place: "OPENCODE_CONFIG_CONTENT", text: OPENCODE_CONFIG_CONTENT ?? "" },
    ...read(MANAGED.folders.flatMap(filesIn)),
  ];
}

/** What the user's own config says of the provider. Nothing else of that config is used. */
export function userProvider(provider: string): { definition: any; isOff: boolean } {
  const read = layers().map(({ place, text }) => {
    try {
      const config = Object(parse(text.trim() || "{}"));
      const definition = filledIn(config.provider?.[provider] ?? {}, dirname(place));
      return { definition, on: config.enabled_providers, off: config.disabled_providers };
    } catch (error) {
      throw new UsageError(
        `${place} cannot be read (${messageOf(error)}). Fix it; it may define ${provider}.`,
      );
    }
  });
  const lists = (key: "on" | "off"): boolean | undefined =>
    read.findLast((layer) => layer[key])?.[key].includes(provider);
  return {
    definition: mergeSettings(...read.map(({ definition }) => Object(definition))),
    isOff: lists("off") === true || lists("on") === false,
  };
}
