import { useMutation } from '@tanstack/react-query';
import { ApiError } from '../api/api-error.js';
import { call } from '../api/client.js';
import { signIn, wasRefused } from '../api/key.js';
import { Brand } from '../ui/layout/brand.js';
import { Button } from '../ui/controls/button.js';
import { Checkbox, Input } from '../ui/forms/field.js';
import { Form, type Values } from '../ui/forms/form.js';
import { Notice } from '../ui/messages/notice.js';
import styles from './sign-in.module.css';

async function tryKey({ key = '', remember }: Values): Promise<void> {
  const refusal = new Error('This service knows no such key. Check that you pasted all of it, and nothing more.');
  // fetch throws on a header with other characters, which would look as if the service were down.
  if (!/^[ -~]+$/.test(key)) throw refusal;
  await call('GET', '/key', { key }).catch((error: unknown) => {
    throw error instanceof ApiError && error.status === 401 ? refusal : error;
  });
  signIn(key, remember !== undefined);
}

export function SignIn() {
  const { mutate, error, isPending, isIdle } = useMutation({ mutationFn: tryKey });
  const refused = wasRefused.use();
  const submit = (
    <Button type="submit" kind="primary" busy={isPending}>
      Sign in
    </Button>
  );
  return (
    <main className={styles.page}>
      <title>Sign in · callbackd</title>
      <Brand />
      <div className={`${styles.panel} stack`}>
        <h1>Sign in to the console</h1>
        {refused && isIdle && <Notice role="alert" tone="warning" title="The service does not accept your key." />}
        <Form onSubmit={mutate} error={error} footer={submit}>
          <Input label="API key" name="key" type="password" autoComplete="current-password" required autoFocus />
          <Checkbox label="Stay signed in on this device" name="remember" defaultChecked />
        </Form>
      </div>
      <p className="muted">
        <code>callbackd dev</code> prints a key when it starts. Elsewhere, ask whoever set{' '}
        <code>CALLBACKD_API_KEY</code> for one.
      </p>
    </main>
  );
}
