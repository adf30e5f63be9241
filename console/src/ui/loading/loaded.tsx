import type { UseQueryResult } from '@tanstack/react-query';
import { CloudOff, RefreshCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '../controls/button.js';
import { Empty } from './empty.js';
import styles from './loaded.module.css';
import { words } from '../words.js';

interface Props<Data> {
  query: UseQueryResult<Data>;
  /** Names the data in messages, as in "Could not load the replays". */
  what: string;
  children: (data: Data) => ReactNode;
}

/** Shows a query's data, a loading state or its error. Data that has loaded once stays on screen if a refresh fails. */
export function Loaded<Data>({ query, what, children }: Props<Data>) {
  // A query clears its error while it retries, which would make the message blink.
  const [error, remember] = useState(query.error);
  if (query.error && query.error !== error) remember(query.error);
  if (query.data !== undefined) return children(query.data);
  if (error && query.errorUpdateCount > 0) {
    const again = (
      <Button icon={RefreshCw} busy={query.isFetching} onClick={() => void query.refetch()}>
        {words.tryAgain}
      </Button>
    );
    return (
      <div role="alert">
        <Empty icon={CloudOff} tone="bad" title={words.couldNotLoad(what)} action={again}>
          {error.message}
        </Empty>
      </div>
    );
  }
  return <Skeleton what={what} />;
}

export function Skeleton({ what }: { what: string }) {
  return (
    <div className={styles.skeleton} role="progressbar" aria-label={words.loading(what)}>
      <i />
      <i />
      <i />
      <i />
    </div>
  );
}
