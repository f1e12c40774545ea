import { shellQuote } from "../system/text.ts";
import type { Tunnels } from "./access.ts";
import IN_NODE from "./scripts/forwarder.cjs" with { type: "text" };
import IN_PERL from "./scripts/forwarder.pl" with { type: "text" };

/**
 * Shell lines that start the forwarder inside a sandbox. Most images have Perl and no Node.js, and
 * the machine itself may have only Node.js. It works in the sockets' folder, since the path of a
 * socket may have only about 100 bytes.
 */
export function openTunnels({ folder, ports }: Tunnels): string {
  return `(
cd ${shellQuote(folder)} || exit
unset PERL5OPT NODE_OPTIONS
export LC_ALL=C
forward() {
  said=$(exec </dev/null 2>&1; exec "$@" ${ports.join(" ")} &)
  case $said in *listening) exit 0 ;; esac
}
forward perl -e ${shellQuote(IN_PERL)}
forward node -e ${shellQuote(IN_NODE)}
echo "the way to the proxy did not open. It needs perl or node inside the sandbox: $said" >&2
exit 1
) || exit`;
}
