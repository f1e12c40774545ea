import { shellQuote } from "../system/text.ts";
import type { Tunnels } from "./access.ts";

/*
 * The forwarder listens on each port that it is given, and joins every connection to the Unix
 * socket of that name in its folder. It closes its output once it listens.
 */

/** It starts before every turn, and IO::Socket would take several times as long to load. */
const IN_PERL = String.raw`
use Socket qw(:DEFAULT IPPROTO_TCP TCP_NODELAY);
$0 = "forwarder"; $SIG{CHLD} = "IGNORE";
for my $port (@ARGV) {
  socket($listeners{$port}, AF_INET, SOCK_STREAM, 0) and listen_on($listeners{$port}, $port)
    or die "port $port: $!\n";
  vec($all, fileno $listeners{$port}, 1) = 1;
}
sub listen_on { bind($_[0], pack_sockaddr_in($_[1], INADDR_LOOPBACK)) and listen($_[0], 128) }
print "listening"; open STDOUT, ">/dev/null"; open STDERR, ">/dev/null";
while (1) {
  select(my $ready = $all, undef, undef, undef) > 0 or next;
  for my $port (grep { vec($ready, fileno $listeners{$_}, 1) } @ARGV) {
    accept(my $inside, $listeners{$port}) or next;
    next if fork // 1;
    socket(my $outside, AF_UNIX, SOCK_STREAM, 0) or exit;
    connect($outside, pack_sockaddr_un($port)) or exit;
    setsockopt($inside, IPPROTO_TCP, TCP_NODELAY, 1);
    my ($from, $to) = (fork // exit) ? ($inside, $outside) : ($outside, $inside);
    select $to; $| = 1;
    while (sysread $from, my $bytes, 65536) { print $bytes or last }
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
