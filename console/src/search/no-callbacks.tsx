import { SearchX, Send } from 'lucide-react';
import { useCallbacks } from '../api/queries.js';
import { links } from '../links.js';
import { LinkButton } from '../ui/controls/button.js';
import { Empty } from '../ui/loading/empty.js';
import { type Filter, openInstead } from './filter.js';

export function NoCallbacks({ filter }: { filter: Filter }) {
  if (Object.keys(filter).length === 0) {
    return (
      <Empty icon={Send} title="No callbacks yet">
        Produce a request to Kafka, or try <code>callbackd send --help</code>.
      </Empty>
    );
  }
  const open = openInstead(filter);
  const actions = (
    <div className="row">
      {open && <OpenCallbacksLink filter={open} />}
      <LinkButton to={links.search()}>Show all callbacks</LinkButton>
    </div>
  );
  return (
    <Empty icon={SearchX} title="No callback matches" action={actions}>
      {filter.q && 'Search for the order’s number, or for the whole reference, id or webhook-id in its own case. '}A
      callback is removed once it has ended and its retention has passed.
    </Empty>
  );
}

function OpenCallbacksLink({ filter }: { filter: Filter }) {
  const { data, isPlaceholderData } = useCallbacks({ ...filter, limit: '1' });
  if (isPlaceholderData || !data?.items.length) return null;
  return (
    <LinkButton kind="primary" to={links.search(filter)}>
      None has failed yet: see those that are still open
    </LinkButton>
  );
}
