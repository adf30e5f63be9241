import type { UseQueryResult } from '@tanstack/react-query';
import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Card } from './card.js';
import { Empty } from './empty.js';
import { Loaded } from './loaded.js';

interface Props {
  query: UseQueryResult;
  what: string;
  action?: ReactNode;
  /** Why there may be no such thing. */
  children: ReactNode;
}

/** Stands in for the one thing that a page is about, while it loads or if it can't be had. */
export function Missing({ query, what, action, children }: Props) {
  return (
    <Card flush>
      {query.data === null ? (
        <Empty icon={SearchX} title={`No such ${what}`} action={action}>
          {children}
        </Empty>
      ) : (
        <Loaded query={query} what={`the ${what}`}>
          {() => null}
        </Loaded>
      )}
    </Card>
  );
}
