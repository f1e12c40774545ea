/** A folder that starts as `lower`, and whose changes go to `upper`. */
export interface Overlay {
  lower: string;
  upper: string;
  work: string;
  at: string;
}

/** What a sandboxed process may touch, beyond reading the system's folders and the toolchains on PATH. */
export interface Access {
  write: string[];
  read: string[];
  /** Hidden even inside a folder that is shown. The deeper path wins. */
  hide: string[];
  /** False leaves only loopback. */
  network: boolean;
  overlays?: Overlay[];
  /** Folders shown under another path. Linux only. */
  mounts?: { from: string; at: string; writable: boolean }[];
}
