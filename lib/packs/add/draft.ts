import type { Entry } from "../../bench/jsonc_edit.ts";

export interface AddRequest {
  /** As the user typed it. */
  source: string;
  name?: string;
  ref?: string;
  plugin?: string;
  /** A clone, a mirror or a tarball to read in place of the source's address. */
  from?: string;
}

export interface DraftPlace {
  /** The bench's folder. */
  root: string;
  /** An empty folder, to be filled with the pack's files. */
  files: string;
  /** The name for a pack that calls itself `own`. Throws if the bench has one of that name. */
  nameFor(own: string): string;
}

/** A pack that is fetched, and not yet in the bench. */
export interface Draft {
  name: string;
  /** The text of its manifest. */
  manifest: string;
  configs: Entry[];
  /** Other files that its configs need, path in the bench to text. */
  needed: Record<string, string>;
}
