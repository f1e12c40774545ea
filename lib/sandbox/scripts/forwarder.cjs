// forwarder.pl, for a machine with no Perl.

const net = require("net"), fs = require("fs");
const ports = process.argv.slice(1);
process.title = "forwarder";
process.on("SIGINT", () => {});
const listen = (port) =>
  new Promise((resolve) => {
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
});
