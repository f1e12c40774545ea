import type { Extras, Tokens } from "../../system/tokens.ts";

/** A call to a model, as the proxy saw it. It holds no prompt, reply or header. */
export interface MeteredCall {
  /** It rises with each call. Of two records with one id, the later holds. */
  id: number;
  at: string;
  /** The model that the request named. */
  asked: string | null;
  /** The model that answered. */
  model: string | null;
  /** Null until the provider has answered. */
  status: number | null;
  /** Null where no counts came, or none could be read. */
  tokens: Tokens | null;
  extras?: Extras;
  /** The reply has not come to its end, so the provider may bill more than `tokens`. */
  cut_off: boolean;
  /** What it asked of the web, if a sealed network kept it from the provider. */
  refused?: string;
}
