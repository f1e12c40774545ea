/*
 * The hosts of the clouds that serve models, with those that renew a login there. None of them may
 * be as wide as `*.amazonaws.com`, where anyone can publish a file.
 */

export const BEDROCK_HOSTS = ["bedrock", "bedrock-runtime", "sts", "oidc", "portal.sso"]
  .map((service) => `${service}.*.amazonaws.com`)
  .concat("sts.amazonaws.com");

export const VERTEX_HOSTS = [
  "*aiplatform.googleapis.com",
  "aiplatform.*.rep.googleapis.com",
  "oauth2.googleapis.com",
  "sts.googleapis.com",
  "iamcredentials.googleapis.com",
];

export const AZURE_HOSTS = [
  "*.services.ai.azure.com",
  "*.openai.azure.com",
  "login.microsoftonline.com",
];
