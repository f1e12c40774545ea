import { escape as percentEncode, unescape as percentDecode } from "node:querystring";
import type { Environment } from "./environment.ts";
import { exists } from "./files.ts";
import { sha256 } from "./hash.ts";

/** Of a variable or a header. */
export const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL|COOKIE|AUTH(ORIZATION)?$/i;
/** Shorter values are switches and counts, and replacing them would damage the evidence. */
export const SHORTEST_SECRET = 8;
export const REDACTED = "[redacted]";

/** The password of a URL, as it is written and as it is sent. Null if the value holds none. */
function passwordsIn(value: string): string[] | null {
  const [, scheme, user, password] = /(\w*):\/\/([^/@\s:]*):([^/@\s]+)@/.exec(value) ?? [];
  if (!password) return null;
  // A placeholder password is no secret, and redacting such a word would damage the worker's code.
  if (password === user || password === "password" || scheme.startsWith(password)) return [];
  return [...new Set([password, percentDecode(password)])];
}

/** The credentials in `env`, known by their variable's name or as the password in a URL. */
export function secretsIn(env: Environment): string[] {
  return Object.entries(env).flatMap(([name, value]) => {
    if (/HEADERS/i.test(name)) {
      return [...value.matchAll(/^([^:=\n]*)[:=]\s*(?:(?:Bearer|Basic)\s+)?(.*)$/gim)]
        .flatMap(([, field, secret]) => SECRET_NAME.test(field.trim()) ? secret : []);
    }
    // A key in base 64 may start with a slash too.
    const isPath = value.startsWith("/") && (exists(value) || /[^A-Za-z0-9+/=]/.test(value));
    return passwordsIn(value) ?? (SECRET_NAME.test(name) && !isPath ? [value] : []);
  });
}

/** One character a byte, so that a place in the text is a place in the bytes. */
export function bytesAsText(bytes: Uint8Array): string {
  return new TextDecoder("latin1").decode(bytes);
}

/** Each place where `part` starts in `text`, overlapping ones included. */
export function* indexesOf(part: string, text: string): Generator<number> {
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) yield at;
}

function inJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** As Python writes JSON, among others. */
function inAsciiJson(text: string): string {
  return inJson(text).replace(
    /[^ -~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** A secret as it is, in a URL and in JSON; each of those inside JSON; and all of them as bytes. */
function spellings(secret: string): string[] {
  const once = [secret, inJson(secret), inAsciiJson(secret), percentEncode(secret)];
  const texts = [...once, ...once.map(inJson)];
  return [...texts, ...texts.map((text) => bytesAsText(new TextEncoder().encode(text)))];
}

/** Enough to know a credential on sight, and not enough to use it. */
export interface Fingerprint {
  start: string;
  length: number;
  sha256: string;
}

/** Replaces known credentials, in each of their spellings. A login may add more during a run. */
export class Redactor {
  #forms: string[] = [];
  #spared = new Set<string>();

  /** `fingerprinted` are credentials of an earlier process, whose values this one does not have. */
  constructor(private fingerprinted: readonly Fingerprint[] = []) {}

  add(secrets: readonly string[]): void {
    const forms = secrets.map((secret) => secret.trim())
      .filter((secret) => secret.length >= SHORTEST_SECRET)
      .flatMap(spellings);
    this.#forms = [...new Set([...this.#forms, ...forms])].filter((form) => !this.#spared.has(form))
      .sort((a, b) => b.length - a.length);
  }

  /** Stops treating as secret whatever `isPublic` picks. */
  async spare(isPublic: (form: string) => Promise<boolean>): Promise<void> {
    for (const form of this.#forms) if (await isPublic(form)) this.#spared.add(form);
    this.add([]);
  }

  /** With these, a later process can redact the same values, whatever its own environment holds. */
  fingerprints(): Fingerprint[] {
    return this.#forms.map((form) => ({
      start: form.slice(0, 3),
      length: form.length,
      sha256: sha256(form),
    }));
  }

  /** The length of the longest value; 0 if there is none. */
  get longestSecret(): number {
    return Math.max(0, ...[...this.#forms, ...this.fingerprinted].map(({ length }) => length));
  }

  /** The credentials that `text` holds, longest first. */
  foundIn(text: string): string[] {
    for (const print of this.fingerprinted) {
      for (const at of indexesOf(print.start, text)) {
        const candidate = text.slice(at, at + print.length);
        if (sha256(candidate) === print.sha256) this.add([candidate]);
      }
    }
    return this.#forms.filter((form) => text.includes(form));
  }

  finds(text: string): boolean {
    return this.foundIn(text).length > 0;
  }

  redact(text: string): string {
    return this.foundIn(text).reduce((clean, form) => clean.replaceAll(form, REDACTED), text);
  }
}
