export const EXIT = { done: 0, failed: 1, usage: 2, blocked: 3, interrupted: 130 } as const;

/** A fault that the user can act on. Its message is printed as it is, with no stack. */
export class FlowbenchError extends Error {
  constructor(message: string, readonly exitCode: number = EXIT.failed, options?: ErrorOptions) {
    super(message, options);
  }
}

/** Bad usage or input. */
export class UsageError extends FlowbenchError {
  constructor(message: string, options?: ErrorOptions) {
    super(message, EXIT.usage, options);
  }
}

/** Something outside the bench stands in the way: a login, a quota, a budget, a missing tool. */
export class BlockedError extends FlowbenchError {
  constructor(message: string, options?: ErrorOptions) {
    super(message, EXIT.blocked, options);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Deno gives a quota's error no name, only its number. */
const EDQUOT = Deno.build.os === "darwin" ? 69 : 122;

function osErrorNumber(error: Error): number | null {
  // Our own messages may quote a tool's, whose error is not ours.
  if (error instanceof FlowbenchError) return null;
  const match = /^[^:]*\(os error (\d+)\)/.exec(error.message);
  return match && Number(match[1]);
}

/** The system's code for an error or its cause, such as "ENOSPC". Null for any other error. */
export function systemCode(error: unknown): string | null {
  if (!(error instanceof Error)) return null;
  // `suppressed` is the first error, where cleaning up after it failed too.
  const { code, cause, suppressed, error: latest } = error as Error & Record<string, unknown>;
  if (typeof code === "string" && code !== "") return code;
  if (osErrorNumber(error) === EDQUOT) return "EDQUOT";
  return systemCode(cause) ?? systemCode(suppressed) ?? systemCode(latest);
}

export function diskFull(detail: string): BlockedError {
  return new BlockedError(
    `the disk is full (${detail}). Free some room and run it again; a matrix resumes.`,
  );
}

const NOT_WRITABLE = "Check that the path is a folder that you may write to.";

const WAYS_OUT: Record<string, string> = {
  EACCES: NOT_WRITABLE,
  EPERM: NOT_WRITABLE,
  EROFS: NOT_WRITABLE,
  ENOTDIR: NOT_WRITABLE,
  EEXIST: NOT_WRITABLE,
  EISDIR: "Give a file.",
  ELOOP: "A link in the path leads back to itself. Mend it.",
  ENAMETOOLONG: "A name may have 255 bytes, and a path 4,095 (on macOS 1,023). Use a shorter one.",
};

function abridged(text: string): string {
  return text.length > 500 ? `${text.slice(0, 300)}…${text.slice(-100)}` : text;
}

/** Turns anything thrown into a message and an exit code. Only a bug of ours keeps its stack. */
export function asFault(error: unknown): FlowbenchError {
  const code = systemCode(error);
  const message = messageOf(error);
  if (code === "ENOSPC" || code === "EDQUOT") return diskFull(message);
  if (error instanceof FlowbenchError) return error;
  if (code !== null && code in WAYS_OUT) {
    return new UsageError(`${abridged(message)}. ${WAYS_OUT[code]}`);
  }
  return new FlowbenchError(`unexpected error: ${error instanceof Error ? error.stack : message}`);
}
