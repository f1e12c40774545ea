import { signal } from "../system/processes.ts";
import type { Access } from "./access.ts";
import { Container, type ContainerOptions, containersOf } from "./container.ts";
import type { Engine } from "./engine.ts";
import type { Exit, Program, Sandbox, WrappedCommand } from "./sandbox.ts";

const SAVE_SECONDS = 1800;

/**
 * Runs programs one after another in the same container, so that each finds the files of those
 * before. The first program's `Access` holds for all.
 */
export class KeptContainer implements AsyncDisposable {
  readonly sandbox: Sandbox;
  #container: Container;
  #exists = false;

  constructor(private engine: Engine, options: ContainerOptions) {
    this.#container = new Container(engine, options);
    this.sandbox = {
      ...containersOf(engine, options),
      wrap: (program, access) => this.#wrap(program, access),
    };
  }

  /** Stores its files, less the volumes, as the image `tag`. */
  async saveAs(tag: string): Promise<void> {
    await this.engine.require(["commit", this.#container.name, tag], SAVE_SECONDS);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    using container = this.#container;
    await this.engine.remove(container.name);
  }

  #wrap(program: Program, access: Access): WrappedCommand {
    const container = this.#container;
    const args = this.#exists
      ? ["start", "--attach", "--interactive", container.name]
      : ["run", ...container.runArgs(program, access)];
    const cleanUp = async ({ pid }: Exit): Promise<void> => {
      // It still runs if its client was killed, and was never made if that happened early.
      const stopped = await this.engine.call(["stop", container.name]);
      this.#exists ||= stopped.code === 0;
      signal(-pid, "SIGKILL");
      await container.handBack(access);
    };
    return { ...container.command(args, program, access), cleanUp };
  }
}
