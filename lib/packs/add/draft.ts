import type { Bench } from "../../bench/bench.ts";
import type { Entry } from "../../bench/jsonc_edit.ts";
import type { PluginLoader } from "../plugin.ts";

export interface AddRequest {
  /** As the user typed it. */
  source: string;
  name?: string;
  ref?: string;
  plugin?: string;
  /** A clone, a mirror or a tarball to read in place of the source's address. */
  from?: string;
}

/** What an add needs from the layers that know the agents and the tasks. */
export interface AddHelpers {
  loadPlugin: PluginLoader;
  /** Whether a folder holds the solution to one of the bench's tasks. */
  holdsSolution(folder: string): boolean;
}

export interface DraftPlace extends AddHelpers {
  bench: Bench;
  /** An empty folder that lasts until the add ends. */
  newFolder(): string;
  /** The name for a pack that calls itself `own`. Throws if the bench has one of that name. */
  nameFor(own: string): string;
}

/** A pack that is fetched, and not yet in the bench. */
export interface DraftPack {
  name: string;
  /** The text of its manifest. */
  manifest: string;
  /** The folder with its files. */
  files: string;
  /** Those go into the bench. */
  isCopied: boolean;
  leftOut: string[];
}

export interface Draft {
  /** The one that was asked for, and then those that it depends on. */
  packs: DraftPack[];
  configs: Entry[];
  /** Other files that its configs need, path in the bench to text. */
  needed: Record<string, string>;
}
