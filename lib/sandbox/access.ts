/** What sandboxed code may touch, beyond reading the system's folders and the tools on PATH. */
export interface Access {
  write: readonly string[];
  read: readonly string[];
  /** Hidden even inside a folder that is shown. The deeper path wins. */
  hide: readonly string[];
  /** False leaves only loopback. */
  network: boolean;
  overlays?: readonly Overlay[];
  mounts?: readonly Mount[];
  /** The image that takes the place of the system's folders, in a sandbox that runs images. */
  image?: string;
}

/** A folder that starts as `lower`, and whose changes go to `upper`. */
export interface Overlay {
  lower: string;
  upper: string;
  /** An empty folder beside `upper`, which the kernel needs. */
  work: string;
  at: string;
}

/** A folder shown under another path. */
export interface Mount {
  from: string;
  at: string;
  writable: boolean;
}

export const NO_ACCESS: Access = { write: [], read: [], hide: [], network: false };
