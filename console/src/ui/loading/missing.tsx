import type { UseQueryResult } from '@tanstack/react-query';
import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Card } from '../layout/card.js';
import { Empty } from './empty.js';
import { Loaded } from './loaded.js';

interface Props {
  query: UseQueryResult;
  what: string;
  action?: ReactNode;
  /** Explains why the resource may not exist. */
  children: ReactNode;
}

/** Takes the place of a page's main resource while that loads, or if it does not exist or can't be loaded. */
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
