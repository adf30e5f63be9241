import type { AuditEntryView } from '../api/types.js';
import { NOTHING } from '../ui/display/table.js';
import styles from './change-list.module.css';

/** A certificate would fill the page, so a longer value is folded. */
const LONGEST_SHOWN = 160;

export function ChangeList({ changes }: Pick<AuditEntryView, 'changes'>) {
  const fields = Object.entries(changes);
  if (fields.length === 0) return NOTHING;
  return (
    <dl className={styles.changes}>
      {fields.map(([field, { from, to }]) => (
        <div key={field}>
          <dt>{field}</dt>
          <dd>
            {JSON.stringify(from) === JSON.stringify(to) ? (
              'A secret was replaced'
            ) : (
              <>
                {from !== null && (
                  <>
                    <Value value={from} /> →{' '}
                  </>
                )}
                {to === null ? 'none' : <Value value={to} />}
              </>
            )}
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Value({ value }: { value: unknown }) {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  if (text.length <= LONGEST_SHOWN) return <code>{text}</code>;
  return (
    <details>
      <summary>{text.slice(0, LONGEST_SHOWN / 4)}…</summary>
      <code>{text}</code>
    </details>
  );
}
