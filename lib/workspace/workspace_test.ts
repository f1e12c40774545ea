import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { scratch } from "../../tests/support/flowbench.ts";
import { writeFiles } from "../../tests/support/tiny_bench.ts";
import { none } from "../sandbox/none.ts";
import { namesIn } from "../system/files.ts";
import { extendWorkspace, taskWorkspace } from "./workspace.ts";

const read = (...path) => Deno.readTextFileSync(join(...path));

/** A virtual environment as the cache holds it, with a launcher that names its own place. */
function installed() {
  const root = scratch("root");
  writeFiles(root, {
    ".venv/pyvenv.cfg": "",
    ".venv/bin/pytest": `#!${root}/.venv/bin/python`,
    ".venv/lib/module.py": "code",
  });
  return { root, folders: [".venv"], store: "/store", located: [".venv/bin/pytest"], withheld: [] };
}

function workspaceFor({ task = {}, dependencies = null, overlays = false }) {
  return taskWorkspace(scratch("app"), {
    task: { tools: {}, ...task },
    dependencies,
    sandbox: { ...none, overlays, hide: ["/bench"], expose: ["/sdk"] },
    network: false,
  });
}

describe("a task's workspace", () => {
  it("may write only its own folders, and keeps what the bench hides and shows", async () => {
    const workspace = await workspaceFor({});
    const { work, home, tmp, access } = extendWorkspace(workspace, { read: ["/pack"] });
    assert.deepEqual(access.write, [work, home, tmp]);
    assert.deepEqual([access.read, access.hide], [["/sdk", "/pack"], ["/bench"]]);
    assert.deepEqual(workspace.access.read, ["/sdk"]);
  });

  it("gets the task's variables, but keeps its own home and temp folder", async () => {
    const task = { env: { SRC: "$WORK/src:$WORKER", HOME: "/root", TMPDIR: "/tmp" } };
    const { work, home, tmp, env } = await workspaceFor({ task });
    assert.deepEqual([env.SRC, env.HOME, env.TMPDIR], [`${work}/src:$WORKER`, home, tmp]);
  });

  it("shows the work copy at the task's second path, unless this machine has that", async () => {
    const { work, access } = await workspaceFor({ task: { workAlias: "/no-such-app" } });
    assert.deepEqual(access.mounts, [{ from: work, at: "/no-such-app", writable: true }]);
    assert.deepEqual((await workspaceFor({ task: { workAlias: scratch() } })).access.mounts, []);
  });

  it("gets a copy of the dependencies that works in its new place", async () => {
    const { work, env, access } = await workspaceFor({ dependencies: installed() });
    assert.equal(read(work, ".venv/bin/pytest"), `#!${work}/.venv/bin/python`);
    assert.equal(read(work, ".venv/lib/module.py"), "code");
    assert.equal(env.PATH.split(":")[0], join(work, ".venv/bin"));
    assert.deepEqual(access.overlays, []);
  });

  it("copies only the files that name their place, where the sandbox has overlays", async () => {
    const dependencies = installed();
    const { work, access } = await workspaceFor({ dependencies, overlays: true });
    const [{ lower, upper, at }] = access.overlays;
    assert.deepEqual([lower, at], [join(dependencies.root, ".venv"), join(work, ".venv")]);
    assert.deepEqual(namesIn(upper), ["bin"]);
    assert.equal(read(upper, "bin/pytest"), `#!${work}/.venv/bin/python`);
    assert.equal(read(lower, "bin/pytest"), `#!${lower}/bin/python`);
  });
});
