import { useMutation } from '@tanstack/react-query';
import { LogIn } from 'lucide-react';
import { useLocation } from 'react-router';
import { SIGN_ON_URL } from '../deployment.js';
import { withQuery } from '../links.js';
import { Brand } from '../ui/layout/brand.js';
import { Button } from '../ui/controls/button.js';
import { Input } from '../ui/forms/field.js';
import { Form, type Values } from '../ui/forms/form.js';
import { Notice } from '../ui/messages/notice.js';
import { signInWithKey } from './session.js';
import styles from './sign-in.module.css';

/** `notice` says why the user is here. */
export function SignIn({ notice }: { notice?: string }) {
  const { mutate, error, isPending, isIdle } = useMutation({
    mutationFn: ({ key = '' }: Values) => signInWithKey(key),
  });
  const { pathname, search } = useLocation();
  const signOn = () => location.assign(withQuery(SIGN_ON_URL, { next: pathname + search }));
  const submit = (
    <Button type="submit" kind={SIGN_ON_URL ? 'plain' : 'primary'} busy={isPending}>
      Sign in
    </Button>
  );
  return (
    <main className={styles.page}>
      <title>Sign in · callbackd</title>
      <Brand />
      <div className={`${styles.panel} stack`}>
        <h1>Sign in to the console</h1>
        {notice && isIdle && <Notice role="alert" tone="warning" title={notice} />}
        {SIGN_ON_URL && (
          <>
            <Button kind="primary" icon={LogIn} onClick={signOn} autoFocus>
              Continue with single sign-on
            </Button>
            <p className={styles.or}>or</p>
          </>
        )}
        <Form onSubmit={mutate} error={error} footer={submit}>
          <Input
            label="API key"
            name="key"
            type="password"
            autoComplete="current-password"
            required
            autoFocus={!SIGN_ON_URL}
          />
        </Form>
      </div>
      {!SIGN_ON_URL && (
        <p className="muted">
          <code>callbackd dev</code> prints a key when it starts. Elsewhere, ask an admin for one.
        </p>
      )}
    </main>
  );
}
