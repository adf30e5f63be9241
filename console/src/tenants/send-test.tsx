import { Send } from 'lucide-react';
import { useNavigate } from 'react-router';
import type { Addressee } from '../api/addressee.js';
import { call, orNull } from '../api/client.js';
import type { Receipt } from '../api/types.js';
import { links, segments } from '../links.js';
import { useForbidden } from '../session/scope.js';
import { Action } from '../ui/forms/action.js';
import { Input, TextArea } from '../ui/forms/field.js';
import type { Values } from '../ui/forms/form.js';

const TYPE = 'callbackd.test';

/**
 * A request has a page only once a worker has read it. This waits a few seconds, and after that the page itself keeps
 * polling.
 */
async function untilRead({ id, tenant }: Receipt): Promise<void> {
  for (let polls = 0; polls < 12; polls++) {
    if (await orNull(call('GET', segments`/callbacks/${id}`, { query: { tenant } }))) return;
    await new Promise((resolve) => setTimeout(resolve, 250));
  }
}

export function SendTest({ tenant, endpoint }: Addressee) {
  const navigate = useNavigate();
  const send = async ({ url, body = '' }: Values, actionId: string) => {
    // With the same id, a test that is confirmed again after a lost reply is sent once.
    const request = { id: `test-${actionId}`, tenant, endpoint, url, type: TYPE, body, maxAttempts: 1 };
    const receipt = await call<Receipt>('POST', '/callbacks', { body: request });
    await untilRead(receipt);
    await navigate(links.callback(receipt));
    return 'callbackd has accepted the test.';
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
        It is a real callback of the type <code>{TYPE}</code>, signed and checked like any other, with one attempt.
      </p>
      {endpoint === undefined && <Input label="URL" name="url" required placeholder="https://shop.example/notify" />}
      <TextArea label="Body" name="body" rows={5} defaultValue={JSON.stringify({ type: TYPE, test: true }, null, 2)} />
    </Action>
  );
}
