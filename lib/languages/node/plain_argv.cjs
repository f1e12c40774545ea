// Jest and Mocha may run tests in their own process, where a test would see our flags. Jest loads
// this as a reporter, and Mocha with --require, once each has read its flags.

process.argv.length = 2;

module.exports = class {};
