# Listens on each port that it is given, and joins every connection to the Unix socket of that name
# in its folder. It closes its output once it listens.
# It starts before every turn, and IO::Socket would take several times as long to load.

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
}
