import { Send } from 'lucide-react';
import { useNavigate } from 'react-router';
import { cache } from '../api/cache.js';
import { call, isNotFound } from '../api/client.js';
import { callbackQuery } from '../api/queries.js';
import type { Receipt } from '../api/types.js';
import { links } from '../links.js';
import { useForbidden } from '../session/scope.js';
import { Action } from '../ui/action.js';
import { Input, TextArea } from '../ui/field.js';
import type { Values } from '../ui/form.js';
import type { Addressee } from './addressee.js';

const TYPE = 'callbackd.test';
const UNTIL_READ = { retry: (failures: number, error: Error) => failures < 20 && isNotFound(error), retryDelay: 250 };

export function SendTest({ tenant, endpoint }: Addressee) {
  const navigate = useNavigate();
  const send = async ({ url, body = '' }: Values) => {
    const request = { tenant, endpoint, url, type: TYPE, body, maxAttempts: 1 };
    const receipt = await call<Receipt>('POST', '/callbacks', { body: request });
    // It has a page once a worker has read it. If that takes long, the page itself goes on looking.
    await cache.prefetchQuery({ ...callbackQuery(receipt), ...UNTIL_READ });
    await navigate(links.callback(receipt));
    return 'The test is on its way.';
  };
  return (
    <Action
      label="Send a test"
      kind="primary"
      icon={Send}
      blocked={useForbidden('operate')}
      title={`Send a test to ${endpoint ?? tenant}`}
      confirm="Send"
      run={send}
    >
      <p>
        It is a real callback of the type <code>{TYPE}</code>, signed and judged like any other, with one attempt.
      </p>
      {endpoint === undefined && <Input label="URL" name="url" required placeholder="https://shop.example/notify" />}
      <TextArea label="Body" name="body" rows={5} defaultValue={JSON.stringify({ type: TYPE, test: true }, null, 2)} />
    </Action>
  );
}
