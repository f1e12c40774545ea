import assert from "node:assert/strict";
import { it } from "@std/testing/bdd";
import { scratch } from "../../tests/support/flowbench.ts";
import { writeFiles } from "../../tests/support/tiny_bench.ts";
import { bubblewrapRemedy } from "./bubblewrap_install.ts";

it("the remedy for a failing bubblewrap is the one command for this machine", () => {
  const commandFor = (files) =>
    bubblewrapRemedy("failing", writeFiles(scratch(), files)).split("`")[1];
  const apparmor = "proc/sys/kernel/apparmor_restrict_unprivileged_userns";
  assert.equal(
    commandFor({ [apparmor]: "1\n" }),
    "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0",
  );
  assert.match(
    commandFor({ [apparmor]: "0\n", "proc/sys/user/max_user_namespaces": "0\n" }),
    /user.max_user_namespaces=15000$/,
  );
  assert.equal(commandFor({ ".dockerenv": "" }), "docker run --privileged");
  assert.match(commandFor({}), /^sudo .* bubblewrap$/);
});
