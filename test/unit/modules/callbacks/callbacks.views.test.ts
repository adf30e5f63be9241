import { expect, it } from 'vitest';
import { callbackView } from '../../../../src/modules/callbacks/callbacks.views.js';
import { draft } from '../../domain/drafts.js';

it('warns of each header in a request that callbackd will not send', () => {
  const callback = draft({ headers: { TE: 'trailers', Accept: '*/*', 'Webhook-Id': 'mine' } });
  const { warnings } = callbackView({ callback, children: [], log: [] }, {});
  expect(warnings).toEqual([expect.stringContaining('"TE"'), expect.stringContaining('"Webhook-Id"')]);
});

it('leaves out a command of which format 1 stored only the id', () => {
  const callback = draft();
  callback.state.commands = [{ id: 'old', at: 1 }];
  expect(callbackView({ callback, children: [], log: [] }, {}).commands).toEqual([]);
});
