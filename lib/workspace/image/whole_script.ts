import type { Task } from "../../bench/task.ts";
import { type Mount, NO_ACCESS } from "../../sandbox/access.ts";
import type { ContainerOptions } from "../../sandbox/container.ts";
import { CA_VARIABLES, NETWORK_VARIABLES } from "../../sandbox/environment.ts";
import type { Launch } from "../../sandbox/launch.ts";
import { type Environment, pickVariables } from "../../system/environment.ts";
import { scriptCommand } from "../mounted_script.ts";
import { wholeImage, wholeOf } from "./whole_container.ts";

/** As under Harbor, verifiers and solutions are root, and cannot take each other's ports. */
export const AS_IN_HARBOR: ContainerOptions = { as: "root", ownNetwork: true };

/** How to start a verifier or a solution, with the user's proxy if the task allows the network. */
export async function wholeScript(
  task: Task,
  { script, mounts, env }: { script: string; mounts: Mount[]; env: Environment },
): Promise<Omit<Launch, "sandbox">> {
  const network = wholeOf(task).allowsInternet;
  const passed = network ? pickVariables(NETWORK_VARIABLES) : {};
  const read = Object.values(pickVariables(CA_VARIABLES, passed));
  return {
    argv: scriptCommand(script),
    cwd: (await wholeImage(task)).workdir,
    env: { ...passed, ...env },
    access: { ...NO_ACCESS, read, mounts, network },
  };
}
