// What flowbench and the proxy's process say to each other, as lines of JSON.
import type { Registry } from "../../languages/package_manager.ts";
import type { Environment } from "../../system/environment.ts";
import type { CallPart } from "./call_part.ts";
import type { Address } from "./hosts.ts";
import type { MeteredCall } from "./metered_call.ts";

/** A credential that the proxy puts in place of its stand-in. */
export interface Key {
  standIn: string;
  secret: string;
  /** A regular expression for the `scheme://host:port` that may get it. */
  origins: string;
  /** The header or query parameter that carries it, if that is not a usual one for a key. */
  field?: string;
  /** A regular expression for the only paths that may get it. A sealed network refuses the rest. */
  paths?: string;
}

/** What one sandbox may reach. Patterns are regular expressions for `host:port`. */
export interface Rules {
  /** Null for an open network. */
  allowed: string | null;
  /** No name or address leads to this machine's loopback, but for the `relays`. */
  refusesLoopback: boolean;
  /** The hosts whose traffic the meter reads. */
  metered: string;
  /** Those that need a login or an alias. */
  registries: readonly Registry[];
  /** Each gets a Unix socket that is named after its port, and leads to it. */
  relays: readonly Address[];
  /** The user's variables for their own proxy. */
  env: Environment;
  /** The hosts that are never sent to that. */
  direct: readonly string[];
  /** Files of the certificates that the user trusts. */
  trusted: string[];
  /** The file to write those to, with our own authority, if any TLS is to be opened. */
  bundle: string | null;
}

/** Each resolves to the port that it listens on, if any. */
export type Order =
  /** With no socket, it takes a free port on loopback. */
  | { do: "open"; folder: string; socket: string | null }
  | { do: "relay"; to: Address }
  | { do: "allow"; rules: Rules }
  | { do: "swap"; keys: readonly Key[] }
  /** From now on, it reports what each call says. */
  | { do: "tell" }
  | { do: "close" };

export type OrderLine = Order & { id: number; session: number };

/** `down` is a host that was allowed and did not answer. */
export type Fate = "allowed" | "refused" | "down";

/** Each fate of a host is reported once. */
export type Report = { host: string; fate: Fate; reason?: string } | { call: MeteredCall } | {
  part: CallPart;
};

export type Answer = { id: number; port?: number; error?: string };

export type OutputLine = Answer | Report & { session: number };
