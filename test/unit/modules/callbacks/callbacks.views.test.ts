import { expect, it } from 'vitest';
import { callbackView } from '../../../../src/modules/callbacks/callbacks.views.js';
import { draft } from '../../domain/drafts.js';

it('warns of each header in a request that callbackd will not send', () => {
  const callback = draft({ headers: { TE: 'trailers', Accept: '*/*', 'Webhook-Id': 'mine' } });
  const { warnings } = callbackView({ callback, children: [], log: [] });
  expect(warnings).toEqual([expect.stringContaining('"TE"'), expect.stringContaining('"Webhook-Id"')]);
});
