const net = require("net");
net.createServer().listen("socket", () => net.connect("socket", () => process.exit(0)));
process.on("uncaughtException", (error) => {
  console.error(error.message);
  process.exit(1);
});
