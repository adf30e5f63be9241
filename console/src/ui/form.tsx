import { type ReactNode, useEffect, useRef } from 'react';
import { Problem } from '../api/client.js';
import { FieldErrors } from './field.js';
import { Notice } from './notice.js';

interface Props {
  onSubmit: (values: Values) => void;
  onChange?: () => void;
  /** Of the last submission. */
  error: Error | null;
  children: ReactNode;
  footer: ReactNode;
}

/** The fields that have something in them, trimmed unless they are a password. */
export type Values = Partial<Record<string, string>>;

function valuesOf(form: HTMLFormElement): Values {
  const entries = [...new FormData(form)].map(([name, value]) => [
    name,
    name.endsWith('password') ? value : (value as string).trim(),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== '')) as Values;
}

export function Form({ onSubmit, onChange, error, children, footer }: Props) {
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => form.current?.querySelector<HTMLElement>('[aria-invalid=true]')?.focus(), [error]);
  return (
    <form
      ref={form}
      className="stack"
      onChange={onChange}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(valuesOf(event.currentTarget));
      }}
    >
      <FieldErrors value={error instanceof Problem ? error.fields : []}>{children}</FieldErrors>
      {error && <Notice role="alert" tone="bad" title={error.message} />}
      {footer}
    </form>
  );
}
