import styles from './choices.module.css';

interface Props<Value> {
  label: string;
  options: (readonly [value: Value, label: string])[];
  value: Value;
  onChange: (value: Value) => void;
}

export function Choices<Value>({ label, options, value, onChange }: Props<Value>) {
  return (
    <div className={styles.choices} role="group" aria-label={label}>
      {options.map(([option, text]) => (
        <button key={text} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </div>
  );
}
