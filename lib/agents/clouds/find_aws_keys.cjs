require("@aws-sdk/credential-provider-node").defaultProvider()().then(
  (keys) => console.log(JSON.stringify(keys)),
  (error) => {
    console.error(error.message);
    process.exitCode = 1;
  },
);
