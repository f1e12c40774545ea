import type { Environment } from "../../system/environment.ts";
import type { Redactor } from "../../system/secrets.ts";
import type { Connection } from "../agent.ts";
import type { Vault } from "../vault.ts";

export interface Borrower {
  /** The variables that the user's own CLI would have. */
  user: Environment;
  /** The private home. */
  home: string;
  vault: Vault;
  redactor: Redactor;
}

/** The one login of a cloud that is in use. Its hosts are never ones where anyone can publish. */
export type CloudLogin = Connection & { endpoints: string[] };

/** Tokens are renewed this long before they expire, which is before a CLI asks for a new one. */
export const RENEW_WITHIN_MS = 6 * 60_000;
