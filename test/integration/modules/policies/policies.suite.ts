import { describe, expect, it } from 'vitest';
import { policyListSchema } from '../../../../src/modules/policies/policies.schemas.js';
import { read } from '../shared-service.js';

describe.concurrent('GET /v1/policies', () => {
  it('lists the policies', async () => {
    const { items } = await read(policyListSchema, 'policies');
    expect(items.find(({ name }) => name === 'quick')).toMatchObject({ ladder: ['5s', '30s', '2m'], timeout: '15s' });
  });
});
