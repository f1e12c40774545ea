import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { scratch } from "../../../tests/support/flowbench.ts";
import { writeFiles } from "../../../tests/support/tiny_bench.ts";
import { loadBench } from "../bench.ts";
import type { Task } from "../task.ts";

const VERIFY = { "task.md": "Do it.", "verify.sh": "true" };
const HARBOR = {
  "instruction.md": "Do it.",
  "task.toml": "",
  "tests/test.sh": "true",
  "environment/a.txt": "",
};

async function taskOf(files: Record<string, string>): Promise<Task> {
  const root = scratch();
  writeFiles(`${root}/tasks/t`, files);
  return (await loadBench(root)).task();
}

describe("a task with a verify.sh", () => {
  it("takes its image and its cap on steps from meta.yaml, as people write it", async () => {
    const meta = 'ID: t\r\ntags:\r\n\t- a\r\nVerify_Image: node:20\r\nmax_turns: "9"\r\n';
    const { caps, container, milestones } = await taskOf({
      "Task.MD": "Do it.",
      "Verify.sh": "",
      "Meta.yml": meta,
    });
    assert.deepEqual([caps, container?.image, milestones[0].oracle.verifier?.script], [
      { maxSteps: 9 },
      "node:20",
      "Verify.sh",
    ]);
  });

  it("gets another oracle hash, and the same conditions, when its verifier changes", async () => {
    const [one, other] = [
      (await taskOf(VERIFY)).hashes,
      (await taskOf({ ...VERIFY, "verify.sh": "false" })).hashes,
    ];
    assert.notEqual(one.oracle, other.oracle);
    assert.deepEqual({ ...one, oracle: "" }, { ...other, oracle: "" });
  });

  it("names a mistake in meta.yaml, and a missing file", async () => {
    for (
      const [meta, reason] of [
        ["id: t\nmax_turn: 3", /meta\.yaml:2: .*Did you mean "max_turns"/],
        ["id: t\nverify-image: node", /meta\.yaml:2: .*Did you mean "verify_image"/],
        ["id: t\nmax_turns: lots", /meta\.yaml:2: max_turns is "lots"/],
        ["verify_image: --privileged", /meta\.yaml:1: .*an image's name/],
        ["id: t\nid: u", /meta\.yaml:2: .*unique/],
      ] as const
    ) await assert.rejects(taskOf({ ...VERIFY, "meta.yaml": meta }), reason);
    await assert.rejects(taskOf({ "task.md": "Do it.", "meta.yaml": "" }), /has no verify\.sh/);
  });
});

describe("a Harbor task", () => {
  it("starts from the files that its Dockerfile copies, where it copies them", async () => {
    const { container, startingFiles, caps } = await taskOf({
      ...HARBOR,
      "task.toml":
        "[Agent]\ntimeout_sec = 90.0\n[environment]\ncpus = 1\ngpus = 0\nbuild_timeout_sec = 5",
      "environment/Dockerfile": '# ours\nfrom python:3.13\nWORKDIR /srv/app\nENV A="b c"\n' +
        'COPY a.txt \\\n  b.txt\nCOPY ["my lib", "lib"]\nCOPY *.csv .\nCMD ["bash"]\n',
      "environment/my lib/deep/c.py": "",
      "environment/d.csv": "",
      "environment/unused": "",
    });
    assert.deepEqual(Object.keys(startingFiles ?? {}), ["b.txt", "lib/deep/c.py", "d.csv"]);
    assert.deepEqual([container?.workdir, container?.image, container?.env], [
      "/srv/app",
      "python:3.13",
      {
        A: "b c",
      },
    ]);
    assert.deepEqual(caps, { timeoutMinutes: 1.5 });
    assert.deepEqual(Object.keys((await taskOf(HARBOR)).startingFiles ?? {}), ["a.txt"]);
  });

  it("is a whole container if it needs more than files in its working folder", async () => {
    for (
      const more of [
        { "environment/Dockerfile": "FROM a\n\nRUN pip install b" },
        { "environment/Dockerfile": "FROM a\nCOPY a.txt /etc/" },
        { "environment/Dockerfile": "FROM a\nWORKDIR /usr/src" },
        { "environment/Dockerfile": "FROM a", "tests/test.sh": "apt-get update" },
      ]
    ) {
      const { container, startingFiles } = await taskOf({ ...HARBOR, ...more });
      assert.match(Object(container?.whole?.image).dockerfile, /environment\/Dockerfile$/);
      assert.equal(startingFiles, undefined);
    }
  });

  it("takes a prebuilt image, the network and its solution's variables from task.toml", async () => {
    const { container } = await taskOf({
      ...HARBOR,
      "environment/Dockerfile": "FROM a\nRUN b",
      "task.toml": '[environment]\ndocker_image = "built:1"\nallow_internet = false\n' +
        '[solution.env]\nA = "b"',
    });
    assert.deepEqual(container?.whole, {
      image: "built:1",
      workdir: undefined,
      allowsInternet: false,
      solutionEnv: { A: "b" },
    });
  });

  it("is offline by either key, for the agent and the verifier apart", async () => {
    const built = {
      ...HARBOR,
      "environment/Dockerfile": "FROM a\nRUN b\nUSER root\nENTRYPOINT []",
    };
    for (
      const [toml, expected] of [
        ['[agent]\nuser = "root"', [false, true]],
        ["[environment]\nallow_internet = false", [true, false]],
        ['[environment]\nnetwork_mode = "no-network"', [true, false]],
        ['[agent]\nnetwork_mode = "no-network"', [true, true]],
        ['[verifier]\nnetwork_mode = "no-network"', [false, false]],
      ]
    ) {
      const { offline, container } = await taskOf({ ...built, "task.toml": toml });
      assert.deepEqual([offline, container.whole.allowsInternet], expected, toml);
    }
  });

  it("is refused, with the place and the reason, if it needs what we do not give", async () => {
    const compose = "environment/docker-compose.yaml";
    for (
      const [path, text, reason] of [
        ["environment/Dockerfile", "FROM a\nCOPY ../task.toml /app/", /is not in environment/],
        [compose, "services:\n  main:\n  db:", /more containers \(db\)/],
        [compose, "services:\n  main:\n    environment:\n      - ${CPUS}${KEY}", /machine \(KEY\)/],
        ["tests/test.sh", "#!/bin/bash\napt-get update", /test\.sh:2: .*needs the network/],
        ["task.toml", "[environment]\ncpus = 1\ngpus = 1", /:3: environment\.gpus: .* needs a GPU/],
        ["task.toml", '[agent]\nuser = "ada"', /task\.toml:2: agent\.user: .*the user ada/],
        ["task.toml", "[verifier]\nuser = 1000", /verifier\.user/],
        ["task.toml", '[verifier]\nenvironment_mode = "separate"', /verifier\.environment_mode/],
        ["task.toml", '[environment]\nskills_dir = "/skills"', /environment\.skills_dir/],
        ["task.toml", '[environment.healthcheck]\ncommand = "true"', /environment\.healthcheck/],
        ["task.toml", '[agent]\nnetwork_mode = "allowlist"', /agent\.network_mode/],
        ["task.toml", "[verifier]\nof_a_later_harbor = 1", /:2: .*unknown key "of_a_later_harbor"/],
        ["environment/Dockerfile", "FROM a\nRUN b\nUSER ada", /Dockerfile:3: USER: /],
        ["environment/Dockerfile", 'FROM a\nENTRYPOINT ["serve"]', /Dockerfile:2: ENTRYPOINT: /],
        [
          "task.toml",
          '[verifier.env]\nKEY = "${KEY}"',
          /task\.toml:1: .*variables of this machine/,
        ],
        [
          "task.toml",
          "[agent]\ntimeout_sec = 1\n[verifier]\ntimeout_sec = -1",
          /task\.toml:4: verifier\.timeout_sec/,
        ],
        ["task.toml", "[agent]\ntimeout_secs = 1", /task\.toml:2: .*Did you mean "timeout_sec"/],
        ["task.toml", "\n[agent", /task\.toml:2: .*must be TOML/],
      ] as const
    ) await assert.rejects(taskOf({ ...HARBOR, [path]: text }), reason);
  });
});
