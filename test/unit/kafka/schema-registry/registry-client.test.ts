import { writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { loadSettings } from '../../../../src/config/settings.js';
import { inspectRegistry } from '../../../../src/kafka/doctor/registry.js';
import { RegistryClient } from '../../../../src/kafka/schema-registry/registry-client.js';
import { newAuthority } from '../../../support/merchants/authority.js';
import { listen } from '../../../support/merchants/listen.js';
import { startOAuthServer } from '../../../support/merchants/oauth-server.js';
import { startReceiver } from '../../../support/receiver.js';
import { scratchFolder } from '../../../support/scratch.js';

const settingsOf = (variables: Record<string, string>) =>
  loadSettings(
    Object.fromEntries(Object.entries(variables).map(([name, value]) => [`CALLBACKD_SCHEMA_REGISTRY_${name}`, value])),
  );

async function registryThat(otherwise) {
  const server = await startReceiver({ otherwise });
  onTestFinished(() => server.close());
  return server;
}

it('sends a bearer token and extra headers, and keeps the token out of a refusal that quotes it', async () => {
  const server = await registryThat(({ headers }) => ({
    status: 401,
    body: JSON.stringify({ message: `bad ${headers.authorization}` }),
  }));
  const finding = await inspectRegistry(
    settingsOf({ URL: server.origin, TOKEN: 'Bearer t0ken', HEADERS: 'target-sr-cluster=lsrc-1' }),
  );
  expect(server.requests[0].headers).toMatchObject({ authorization: 'Bearer t0ken', 'target-sr-cluster': 'lsrc-1' });
  expect(finding).toMatchObject({
    status: 'fail',
    detail: expect.stringMatching(/^bad Bearer \*\*\*; check .*the token/),
  });
});

it('sends the token that is in the file now', async () => {
  const server = await registryThat({ body: '[]' });
  const path = join(scratchFolder(), 'token');
  const client = new RegistryClient(settingsOf({ URL: server.origin, OAUTH_TOKEN_FILE: path }));
  await expect(client.ping()).rejects.toThrow("CALLBACKD_SCHEMA_REGISTRY_OAUTH_TOKEN_FILE can't be read (ENOENT)");
  for (const token of ['first', 'second']) {
    writeFileSync(path, `${token}\n`);
    await client.ping();
  }
  expect(server.requests.map(({ headers }) => headers.authorization)).toEqual(['Bearer first', 'Bearer second']);
});

it('signs in with client credentials, once for many calls', async () => {
  const provider = await startOAuthServer({ clientSecret: 'p@ss w+rd%' });
  onTestFinished(() => provider.close());
  const server = await registryThat(async (request) => ({ status: await provider.guard(request), body: '[]' }));
  const { tokenUrl, clientId, clientSecret, scope } = provider.auth;
  const variables = { URL: server.origin, OAUTH_TOKEN_URL: tokenUrl, OAUTH_CLIENT_ID: clientId, OAUTH_SCOPE: scope };
  const client = new RegistryClient(settingsOf({ ...variables, OAUTH_CLIENT_SECRET: clientSecret }));
  await Promise.all([client.ping(), client.ping()]);
  await client.ping();
  expect(provider.issued).toHaveLength(1);

  expect(await inspectRegistry(settingsOf({ ...variables, OAUTH_CLIENT_SECRET: 'wrong' }))).toMatchObject({
    detail: expect.stringMatching(/401 invalid_client.*CALLBACKD_SCHEMA_REGISTRY_OAUTH_TOKEN_URL/),
  });
});

it('trusts a private CA and shows a client certificate, and names those settings if either is lacking', async () => {
  const authority = await newAuthority();
  const [{ cert, key }, client] = await Promise.all([authority.issue('registry'), authority.issue('client')]);
  const options = { cert, key, ca: authority.cert, requestCert: true };
  const server = await listen(
    createServer(options, (_, response) => response.end('[]')),
    'https',
  );
  onTestFinished(() => server.close());
  const doctor = (more) => inspectRegistry(settingsOf({ URL: server.url, ...more }));
  const identity = { TLS_CERT: client.cert, TLS_KEY: client.key };

  expect(await doctor({ TLS_CA: authority.cert, ...identity })).toMatchObject({ status: 'ok' });
  const refused = { status: 'fail', detail: expect.stringContaining('_TLS_CA and _TLS_CERT') };
  expect(await doctor(identity)).toMatchObject(refused);
  expect(await doctor({ TLS_CA: authority.cert })).toMatchObject(refused);
});
