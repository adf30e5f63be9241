import { SearchX, Send } from 'lucide-react';
import { useCallbacks } from '../api/queries.js';
import { links } from '../links.js';
import { LinkButton } from '../ui/controls/button.js';
import { Empty } from '../ui/loading/empty.js';
import type { Filter } from './filter.js';

export function NoCallbacks({ filter }: { filter: Filter }) {
  if (Object.keys(filter).length === 0) {
    return (
      <Empty icon={Send} title="No callbacks yet">
        Produce a request to Kafka, or try <code>callbackd send --help</code>.
      </Empty>
    );
  }
  return (
    <Empty icon={SearchX} title="No callback matches" action={<Suggestions filter={filter} />}>
      {filter.q && 'The search needs the whole reference, id or webhook-id, in the case that the request had it in. '}A
      callback is removed once it has ended and its retention has passed.
    </Empty>
  );
}

/**
 * Suggests another search. A merchant says "order 1001" where the reference is `order-1001`, and the latest callbacks
 * show how references are written.
 */
function Suggestions({ filter: { q = '', tenant } }: { filter: Filter }) {
  const number = /\d+$/.exec(q)?.[0];
  const references = useCallbacks({ tenant, limit: '20' }).data?.items.map(({ reference }) => reference);
  const example = references?.find((reference) => /\d$/.test(reference ?? ''));
  const guess = number && example?.replace(/\d+$/, number);
  return (
    <div className="row">
      {guess && guess !== q && <Guess q={guess} tenant={tenant} />}
      <LinkButton to={links.search()}>Show all callbacks</LinkButton>
    </div>
  );
}

function Guess({ q, tenant }: { q: string; tenant?: string }) {
  const { data, isPlaceholderData } = useCallbacks({ q, tenant, limit: '1' });
  if (isPlaceholderData || !data?.items.length) return null;
  return <LinkButton kind="primary" to={links.search({ q, tenant })}>{`Did you mean ${q}?`}</LinkButton>;
}
