import { shellQuote } from "../system/text.ts";
import type { Tunnels } from "./access.ts";

/*
 * The forwarder listens on each port that it is given, and joins every connection to the Unix
 * socket of that name in its folder. It closes its output once it listens.
 */

const IN_PERL = String.raw`
use IO::Select; use IO::Socket::INET; use IO::Socket::UNIX; use Socket qw(IPPROTO_TCP TCP_NODELAY);
$0 = "forwarder"; $SIG{CHLD} = "IGNORE";
my $listeners = IO::Select->new(map {
  IO::Socket::INET->new(LocalAddr => "127.0.0.1:$_", Listen => 128) or die "port $_: $!\n"
} @ARGV);
print "listening"; open STDOUT, ">/dev/null"; open STDERR, ">/dev/null";
while (1) {
  for my $listener ($listeners->can_read) {
    my $inside = $listener->accept or next;
    next if fork // 1;
    my $outside = IO::Socket::UNIX->new(Peer => $listener->sockport) or exit;
    $inside->setsockopt(IPPROTO_TCP, TCP_NODELAY, 1);
    my ($from, $to) = (fork // exit) ? ($inside, $outside) : ($outside, $inside);
    while (sysread $from, my $bytes, 65536) { print $to $bytes or last }
    shutdown $to, 1;
    exit;
  }
}`;

const IN_NODE = String.raw`
const net = require("net"), fs = require("fs");
const ports = process.argv.slice(1);
process.title = "forwarder";
process.on("SIGINT", () => {});
const listen = (port) => new Promise((resolve) => {
  net.createServer({ allowHalfOpen: true }, (inside) => {
    const outside = net.connect({ path: "./" + port, allowHalfOpen: true });
    inside.on("error", () => outside.destroy()).pipe(outside);
    outside.on("error", () => inside.destroy()).pipe(inside);
  }).listen(Number(port), "127.0.0.1", resolve);
});
Promise.all(ports.map(listen)).then(() => {
  fs.writeSync(1, "listening");
  for (const descriptor of [1, 2]) {
    fs.closeSync(descriptor);
    fs.openSync("/dev/null", "w");
  }
});`;

/**
 * Shell lines that start the forwarder inside a sandbox. Most images have Perl and no Node.js, and
 * the machine itself may have only Node.js. It works in the sockets' folder, since the path of a
 * socket may have only about 100 bytes.
 */
export function openTunnels({ folder, ports }: Tunnels): string {
  return `(
forward() {
  cd ${shellQuote(folder)} || exit
  unset PERL5OPT NODE_OPTIONS
  export LC_ALL=C
  if perl -MIO::Socket::UNIX -e 1 2>/dev/null; then exec perl -e ${shellQuote(IN_PERL)} "$@"; fi
  exec node -e ${shellQuote(IN_NODE)} "$@"
}
said=$(exec </dev/null 2>&1; forward ${ports.join(" ")} &)
case $said in *listening) exit ;; esac
echo "the way to the proxy did not open. It needs perl or node inside the sandbox: $said" >&2
exit 1
) || exit`;
}
