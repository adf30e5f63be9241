import { ChevronDown } from 'lucide-react';
import { type ComponentProps, createContext, type ReactNode, use, useId } from 'react';
import styles from './field.module.css';

/** The errors that the service found in a form, by field name. */
export const FieldErrors = createContext<{ field: string; detail: string }[]>([]);

/** What is wrong with the field `name`, or with one below it. */
export function useFieldError(name: string): string | undefined {
  return use(FieldErrors).find(({ field }) => `${field.replace(/^filter\./, '')}.`.startsWith(`${name}.`))?.detail;
}

interface Labelled {
  label: string;
  name: string;
  hint?: ReactNode;
}

function Field({
  label,
  name,
  hint,
  mono,
  control,
}: Labelled & { mono?: boolean; control: (props: object) => ReactNode }) {
  const id = useId();
  const error = useFieldError(name);
  const note = error ?? hint;
  return (
    <div className={styles.field} data-mono={mono}>
      <label htmlFor={id}>{label}</label>
      {control({ id, name, 'aria-invalid': error !== undefined, 'aria-describedby': note ? `${id}-note` : undefined })}
      {note && (
        <p id={`${id}-note`} className="toned" data-tone={error ? 'bad' : 'neutral'}>
          {note}
        </p>
      )}
    </div>
  );
}

const AS_TYPED = { autoComplete: 'off', autoCapitalize: 'none', spellCheck: false };

export function Input({ label, name, hint, ...rest }: Labelled & ComponentProps<'input'>) {
  return <Field {...{ label, name, hint }} control={(props) => <input {...AS_TYPED} {...props} {...rest} />} />;
}

export function TextArea({ label, name, hint, ...rest }: Labelled & ComponentProps<'textarea'>) {
  return (
    <Field
      {...{ label, name, hint }}
      mono
      control={(props) => <textarea rows={2} {...AS_TYPED} {...props} {...rest} />}
    />
  );
}

type Options = { options: (readonly [value: string, label: string])[] };

export function Select({ label, name, hint, options, ...rest }: Labelled & Options & ComponentProps<'select'>) {
  const control = (props: object) => (
    <div className={styles.select}>
      <select {...props} {...rest}>
        {options.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
      <ChevronDown />
    </div>
  );
  return <Field {...{ label, name, hint, control }} />;
}

export function Checkbox({ label, ...rest }: { label: string } & ComponentProps<'input'>) {
  return (
    <label className={styles.checkbox}>
      <input type="checkbox" {...rest} /> {label}
    </label>
  );
}
