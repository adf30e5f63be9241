import { CloudOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { Empty } from '../ui/loading/empty.js';
import { Skeleton } from '../ui/loading/loaded.js';
import { words } from '../ui/words.js';
import type { Reading } from './verdict.js';

interface Props<Value> {
  reading: Reading<Value>;
  /** Names the data, as in "the tiers". */
  what: string;
  children: (value: Value) => ReactNode;
}

/** Shows a reading only while it is current. */
export function Known<Value>({ reading: { value, error }, what, children }: Props<Value>) {
  if (value !== undefined) return children(value);
  if (error === undefined) return <Skeleton what={what} />;
  return (
    <Empty icon={CloudOff} tone="bad" title={words.couldNotLoad(what)}>
      {error}
    </Empty>
  );
}
