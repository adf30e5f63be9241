import { type ReactNode, useEffect, useRef } from 'react';
import { ApiError } from '../../api/api-error.js';
import { FieldErrors } from './field.js';
import { Notice } from '../messages/notice.js';

interface Props {
  onSubmit: (values: Values) => void;
  onChange?: () => void;
  /** The error of the last submission. */
  error: Error | null;
  children: ReactNode;
  footer: ReactNode;
}

/** The form's non-empty fields, trimmed unless they are a password. */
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
      <FieldErrors value={error instanceof ApiError ? error.fields : []}>{children}</FieldErrors>
      {error && <Notice role="alert" tone="bad" title={error.message} />}
      {footer}
    </form>
  );
}
