import type { UseQueryResult } from '@tanstack/react-query';
import { ChevronLeft, ChevronRight, ChevronsLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation, useNavigate, useSearchParams } from 'react-router';
import { Button } from '../controls/button.js';
import { Loaded } from './loaded.js';
import styles from './pager.module.css';
import { words } from '../words.js';

interface Props<Item> {
  query: UseQueryResult<{ items: Item[]; next: string | null }>;
  what: string;
  /** Shown in place of an empty list. */
  none: ReactNode;
  children: (items: Item[]) => ReactNode;
}

export function Paged<Item>({ query, what, none, children }: Props<Item>) {
  return (
    <Loaded query={query} what={what}>
      {({ items, next }) => (
        <div className={styles.page} aria-busy={query.isPlaceholderData}>
          {items.length > 0 ? children(items) : none}
          <Pager next={next} isStale={query.isPlaceholderData} />
        </div>
      )}
    </Loaded>
  );
}

/**
 * The cursor is in the URL, so that a page can be shared. A cursor only leads forward, so "Previous" uses the browser's
 * history.
 */
function Pager({ next, isStale }: { next: string | null; isStale: boolean }) {
  const [params, setParams] = useSearchParams();
  const navigate = useNavigate();
  const cameByPager = useLocation().state === 'paged';
  const isFirst = !params.has('cursor');
  if (isFirst && !next) return null;

  const goTo = (cursor?: string) => {
    const changed = new URLSearchParams(params);
    if (cursor) changed.set('cursor', cursor);
    else changed.delete('cursor');
    setParams(changed, { state: cursor && 'paged' });
  };
  return (
    <nav className={styles.pager} aria-label={words.pages}>
      {!isFirst && (
        <Button icon={ChevronsLeft} onClick={() => goTo()}>
          {words.firstPage}
        </Button>
      )}
      {cameByPager && (
        <Button icon={ChevronLeft} onClick={() => void navigate(-1)}>
          {words.previousPage}
        </Button>
      )}
      <Button busy={isStale} blocked={next ? undefined : words.noNextPage} onClick={() => next && goTo(next)}>
        {words.nextPage} <ChevronRight />
      </Button>
    </nav>
  );
}
