/** What sandboxed code may touch, beyond reading the system's folders and the tools on PATH. */
export interface Access {
  write: readonly string[];
  read: readonly string[];
  /** Hidden even inside a folder that is shown, by whatever link. */
  hide: readonly Hidden[];
  /** False leaves only loopback. */
  network: boolean;
  /** The servers on this machine that it may reach, in a sandbox with no loopback of its own. */
  ports?: readonly number[];
  /** It fetches packages, so it may ask the system whether to trust a certificate. */
  installs?: boolean;
  /** The ways out of a loopback of its own. `launch` opens them, in any sandbox. */
  tunnels?: Tunnels;
  /** By name. `launch` starts them inside, before the program. They need a loopback of its own. */
  services?: Record<string, Service>;
  overlays?: readonly Overlay[];
  mounts?: readonly Mount[];
  /** The image that takes the place of the system's folders, in a sandbox that runs images. */
  image?: string;
}

export interface Hidden {
  /** With its links resolved. */
  path: string;
  /**
   * What may still be shown below it: `toolchains` and all that `Access.read` names, only what is
   * `named` there, or only the single `files` among those.
   */
  except: "toolchains" | "named" | "files";
}

/** Ports on the sandbox's loopback. Each leads to the Unix socket in `folder` that is named after it. */
export interface Tunnels {
  /** It must be among `Access.read`. */
  folder: string;
  ports: readonly number[];
}

/** A server, such as a database. Both commands are shell lines, which find a folder in $DATA. */
export interface Service {
  command: string;
  /** Succeeds once the service can be used. */
  ready: string;
  /** For the service and the program alike. */
  env: Record<string, string>;
  timeoutSeconds: number;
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
