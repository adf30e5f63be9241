import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { awsMskTokens } from '../../../../src/kafka/tokens/aws-msk.js';
import { clientCredentials } from '../../../../src/kafka/tokens/client-credentials.js';
import { RenewingToken } from '../../../../src/kafka/tokens/renewing-token.js';
import { startReceiver } from '../../../support/receiver.js';
import { scratchFolder } from '../../../support/scratch.js';

describe('a token that lasts 100 s', () => {
  function issuer() {
    const state = { now: 0, asked: 0, mode: 'up' };
    const issue = async () => {
      const value = `token-${++state.asked}`;
      if (state.mode === 'down') throw new Error('away');
      if (state.mode === 'hanging') await new Promise(() => {});
      return { value, lifeMs: 100_000 };
    };
    const tokens = new RenewingToken(issue, () => state.now);
    const at = (seconds: number) => ((state.now = seconds * 1000), tokens.get());
    return { state, tokens, at };
  }

  it('is shared, and is renewed halfway through its life', async () => {
    const { state, at } = issuer();
    expect([...(await Promise.all([at(0), at(0)])), await at(49), state.asked]).toEqual([
      'token-1',
      'token-1',
      'token-1',
      1,
    ]);
    await at(50);
    await expect.poll(() => at(50)).toBe('token-2');
  });

  it('is used until it expires while its issuer is away, which is asked once a second', async () => {
    const { state, at } = issuer();
    await at(0);
    state.mode = 'down';
    expect([await at(90), await at(90.5), state.asked]).toEqual(['token-1', 'token-1', 2]);
    await expect(at(99)).rejects.toThrow('away');
    state.mode = 'up';
    expect(await at(3600)).toBe('token-4');
  });

  it('is given at once while its issuer hangs', async () => {
    const { state, at } = issuer();
    await at(0);
    state.mode = 'hanging';
    expect([await at(60), await at(70), state.asked]).toEqual(['token-1', 'token-1', 2]);
  });

  it('is replaced if a server refuses it, but only every 10 s', async () => {
    const { tokens, at } = issuer();
    const afterRefusalAt = async (seconds: number) => (await at(seconds), tokens.refused(), at(seconds));
    expect([await afterRefusalAt(0), await afterRefusalAt(9), await afterRefusalAt(10)]).toEqual([
      'token-1',
      'token-1',
      'token-2',
    ]);
  });
});

describe('client credentials', () => {
  const json = (status: number, body: object) => ({
    status,
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  const grant = { access_token: 't0ken', token_type: 'Bearer', expires_in: '3599' };
  async function tokenFrom(otherwise) {
    const server = await startReceiver({ otherwise });
    onTestFinished(() => server.close());
    const client = { tokenUrl: server.url('/token'), clientId: 'id', clientSecret: 's3cret', scope: undefined };
    return clientCredentials({ ...client, variable: 'THE_URL' }).get();
  }

  it('go in the Authorization header if the provider refuses them in the form', async () => {
    const provider = ({ headers }) => (headers.authorization === `Basic ${btoa('id:s3cret')}` ? json(200, grant) : 401);
    expect(await tokenFrom(provider)).toBe('t0ken');
  });

  it('get a token from a provider that adds an ID token', async () => {
    expect(await tokenFrom(json(200, { ...grant, id_token: 'a.b.c' }))).toBe('t0ken');
  });

  it.each([
    ['it answered 400 invalid_scope', json(400, { error: 'invalid_scope', error_description: 's3cret' })],
    ['it answered 400 *** is wrong', json(400, { error: 's3cret is wrong' })],
    ['it answered 503', 503],
    ['"access_token" property must be a string', { body: '<h1>Sign in</h1>' }],
  ])('fail with "%s", and no secret', async (why, reply) => {
    const { message } = await tokenFrom(reply).catch((error) => error);
    expect(message).toContain(`${why}); check THE_URL`);
    expect(message).not.toContain('s3cret');
  });
});

describe('a token for Amazon MSK', () => {
  // AWS's SDK must find nothing of this machine's, and must not ask the instance metadata service.
  beforeEach(() => {
    for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) vi.stubEnv(name, undefined);
    vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true');
    for (const name of ['AWS_CONFIG_FILE', 'AWS_SHARED_CREDENTIALS_FILE'])
      vi.stubEnv(name, join(scratchFolder(), 'none'));
  });
  afterEach(() => void vi.unstubAllEnvs());
  const broker = 'b-1.pay.abc123.c2.kafka.eu-west-1.amazonaws.com:9098';

  it.each([
    [broker, 'eu-west-1'],
    ['boot-abc123.c1.kafka-serverless.ap-south-1.amazonaws.com:9098', 'ap-south-1'],
    ['b-1.pay.abc123.c2.kafka.cn-north-1.amazonaws.com.cn:9098', 'cn-north-1'],
    ['kafka.internal.example:9098', 'us-east-2'],
  ])('for %s is signed for %s', async (address, region) => {
    vi.stubEnv('AWS_REGION', 'us-east-2');
    vi.stubEnv('AWS_ACCESS_KEY_ID', 'MADEUPKEY');
    vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'made-up-secret');
    const signed = new URL(Buffer.from(await awsMskTokens([address]).get(), 'base64url').toString());
    expect(Object.fromEntries(signed.searchParams)).toMatchObject({
      Action: 'kafka-cluster:Connect',
      'X-Amz-Credential': expect.stringMatching(`^MADEUPKEY/\\d{8}/${region}/kafka-cluster/`),
      'X-Amz-Signature': expect.stringMatching(/^[\da-f]{64}$/),
    });
  });

  it('says what is missing: the region, the credentials or the package', async () => {
    await expect(awsMskTokens(['kafka.internal.example:9098']).get()).rejects.toThrow('set AWS_REGION');
    await expect(awsMskTokens([broker]).get()).rejects.toThrow('AWS gave no credentials');
    vi.doMock('aws-msk-iam-sasl-signer-js', () => Promise.reject(new Error('not installed')));
    onTestFinished(() => vi.doUnmock('aws-msk-iam-sasl-signer-js'));
    await expect(awsMskTokens([broker]).get()).rejects.toThrow('needs the optional package aws-msk-iam-sasl-signer-js');
  });
});
