import { EXIT, FlowbenchError } from "../system/errors.ts";

const EXIT_CODES = {
  no_tests: EXIT.usage,
  no_source: EXIT.usage,
  no_test_command: EXIT.usage,
  setup_fails: EXIT.blocked,
  tests_fail: EXIT.failed,
  no_requirement: EXIT.failed,
  no_fair_requirement: EXIT.failed,
  no_request: EXIT.failed,
  entangled: EXIT.failed,
  answer_in_reach: EXIT.failed,
};

export type RefusalReason = keyof typeof EXIT_CODES;

/** Why a commit makes no task. `task add` ends with it, and `mine` goes on to the next commit. */
export class Refusal extends FlowbenchError {
  constructor(readonly reason: RefusalReason, message: string) {
    super(message, EXIT_CODES[reason]);
  }
}
