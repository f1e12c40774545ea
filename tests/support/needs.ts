import { which } from "../../lib/system/places.ts";

interface Need {
  /** By default, a program of the need's name is on PATH. */
  isMet?(): boolean;
  /** How to get it. */
  remedy: string;
}

/** The account under which root runs the tests of what ordinary users meet. */
export const ORDINARY_USER = "flowbench-test";

const ON_LINUX = Deno.build.os === "linux";

function succeeds(program: string, ...args: string[]): boolean {
  const path = which(program);
  return path !== null && new Deno.Command(path, { args, stdin: "null" }).outputSync().success;
}

function bubblewrapWorks(): boolean {
  return succeeds("bwrap", "--ro-bind", "/", "/", "--unshare-pid", "--unshare-net", "true");
}

function seatbeltWorks(): boolean {
  return succeeds("/usr/bin/sandbox-exec", "-p", "(version 1)(allow default)", "/usr/bin/true");
}

export function findChromium(): string | undefined {
  return ["chromium", "chromium-browser", "google-chrome"].map(which).find((path) => path !== null);
}

const SLURM = ["sbatch", "/usr/sbin/slurmctld", "/usr/sbin/slurmd", "/usr/sbin/munged"];
const GET_BUBBLEWRAP = "`apt install bubblewrap`, and allow it unprivileged user namespaces";

/** All that a test may need beyond git, Node.js and a POSIX system. `.ci/run` installs each. */
export const NEEDS = {
  linux: { isMet: () => ON_LINUX, remedy: "run them on Linux" },
  debian: { isMet: () => which("dpkg-query") !== null, remedy: "run them on Debian or Ubuntu" },
  micromamba: { remedy: "put micromamba on PATH" },
  sandbox: {
    isMet: ON_LINUX ? bubblewrapWorks : seatbeltWorks,
    remedy: ON_LINUX ? GET_BUBBLEWRAP : "run them outside any other sandbox",
  },
  bwrap: { isMet: bubblewrapWorks, remedy: `on Linux, ${GET_BUBBLEWRAP}` },
  python3: { remedy: "`apt install python3` or `brew install python`" },
  pytest: {
    isMet: () => succeeds("python3", "-I", "-c", "import pytest"),
    remedy: "`apt install python3-pytest`, or activate a virtual environment that has it",
  },
  gh: { remedy: "`apt install gh` or `brew install gh`" },
  flake8: { remedy: "`apt install flake8`" },
  pip: {
    isMet: () => succeeds("python3", "-I", "-c", "import pip"),
    remedy: "`apt install python3-pip`",
  },
  go: { remedy: "`apt install golang-go` or `brew install go`" },
  cargo: { remedy: "`apt install cargo` or `brew install rust`" },
  uv: { remedy: "`brew install uv`, or get it from conda-forge" },
  poetry: { remedy: "`brew install poetry`, or get it from conda-forge" },
  chromium: {
    isMet: () => findChromium() !== undefined,
    remedy: "`apt install chromium`, or put Chrome on PATH as google-chrome",
  },
  "git-lfs": { remedy: "`apt install git-lfs` or `brew install git-lfs`" },
  curl: { remedy: "`apt install curl`" },
  postgres: {
    isMet: () =>
      which("initdb") !== null || succeeds("sh", "-c", "ls /usr/lib/postgresql/*/bin/initdb"),
    remedy: "`apt install postgresql`",
  },
  redis: { isMet: () => which("redis-server") !== null, remedy: "`apt install redis-server`" },
  openssl: { remedy: "`apt install openssl`" },
  podman: {
    isMet: () => ON_LINUX && ["podman", "runc", "setpriv", "ps"].every(which),
    remedy: "on Linux, `apt install podman runc procps`",
  },
  account: {
    isMet: () => Deno.uid() === 0 && succeeds("id", ORDINARY_USER) && which("newuidmap") !== null,
    remedy: `as root, \`useradd ${ORDINARY_USER}\` and \`apt install uidmap\``,
  },
  zsh: { remedy: "`apt install zsh`" },
  fish: { remedy: "`apt install fish` or `brew install fish`" },
  tmux: { remedy: "`apt install tmux` or `brew install tmux`" },
  slurm: {
    isMet: () => SLURM.every(which),
    remedy: "on Debian, `apt install slurm-client slurmctld slurmd munge`",
  },
} satisfies Record<string, Need>;

export type NeedName = keyof typeof NEEDS;

/** Not remembered, since `deno task test` asks again after it has installed something. */
export function isMet(name: NeedName): boolean {
  const need: Need | undefined = NEEDS[name];
  if (!need) {
    throw new Error(`"${name}" is no known need. Add it to tests/support/needs.ts and .ci/run.`);
  }
  return need.isMet?.() ?? which(name) !== null;
}

/** Names the file in which `deno task test` collects what was missing, and for which test file. */
export const UNMET_VARIABLE = "FLOWBENCH_TEST_UNMET";

const known = new Map<NeedName, boolean>();

export function has(name: NeedName): boolean {
  const met = known.get(name) ?? isMet(name);
  known.set(name, met);
  return met;
}

/**
 * The options of an `it` or a `describe` that is skipped where a need is not met. CI skips none.
 */
export function needing(...names: NeedName[]): { ignore: boolean } {
  const unmet = names.filter((name) => !has(name));
  if (unmet.length === 0 || Deno.env.get("CI")) return { ignore: false };
  const record = Deno.env.get(UNMET_VARIABLE);
  const file = /file:\S+_test\.ts/.exec(new Error().stack!)?.[0] ?? Deno.mainModule;
  const lines = unmet.map((need) => `${JSON.stringify({ need, file })}\n`);
  if (record) Deno.writeTextFileSync(record, lines.join(""), { append: true });
  return { ignore: true };
}
